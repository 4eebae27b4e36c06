import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from '@jest/globals';
import { LINES } from '../../src/cli/prediction-lines.js';
import { loadModel } from '../../src/client/models.js';
import type { Prediction } from '../../src/data/example.js';
import { releasing } from '../../src/nn/program.js';
import { exportPython } from './python.js';

/** Gives the scripts in a folder's subfolders their one package, and no others. */
function install(folder: string): void {
  for (const name of ['onnxruntime-node']) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    if (!existsSync(link)) symlinkSync(realpathSync(join('node_modules', name)), link);
  }
}

export const SCRIPTS = ['predict.py', 'predict.mjs'];

/** Runs an export's script with the texts on stdin. */
export async function runScript(folder: string, script: string, texts: string[], ...flags: string[]) {
  install(dirname(folder));
  const program = script.endsWith('.py') ? exportPython() : process.execPath;
  const running = promisify(execFile)(program, [join(folder, script), ...flags], { maxBuffer: 2 ** 28 });
  running.child.stdin!.end(texts.map((text) => `${text}\n`).join(''));
  const lines = (await running).stdout.trimEnd().split('\n');
  return lines.map((line) => JSON.parse(line) as Prediction & { text: string });
}

/** The value, with each fraction as a matcher of those within 0.0005. */
function roughly(value: unknown): unknown {
  if (typeof value === 'number') return expect.closeTo(value, 3);
  if (Array.isArray(value)) return value.map(roughly);
  if (!value || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, roughly(each)]));
}

/** Expects both scripts to print what `tenfold predict --jsonl` does, and returns that. */
export async function expectScriptsAgree(folder: string, texts: string[], threshold?: number): Promise<Prediction[]> {
  const expected = await releasing(await loadModel(folder), async (model) =>
    (await model.predict(texts, { threshold })).map((prediction) => {
      const { line, ...printed } = JSON.parse(
        LINES.jsonl(prediction, { line: 0, text: prediction.text }, model.task),
      ) as Prediction & { line: number };
      return printed;
    }),
  );
  const flags = threshold === undefined ? [] : ['--threshold', String(threshold)];
  for (const script of SCRIPTS) {
    const found = await runScript(folder, script, texts, ...flags);
    expect({ [script]: found }).toEqual({ [script]: roughly(expected) });
  }
  return expected;
}
