// `node predict.mjs`
import { existsSync, realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { spacedTokens } from '../../data/tokens.js';
import { inCodePoints } from '../../formats/answer.js';
import type { LoadedModel } from '../../inference/model-types.js';

/** The lines of stdin, in arrays of as many as have arrived. */
async function* arrivingLines(): AsyncGenerator<string[]> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let rest = '';
  for await (const chunk of process.stdin) {
    const lines = (rest + decoder.decode(chunk as Uint8Array, { stream: true })).split(/\r?\n/);
    rest = lines.pop()!;
    yield lines;
  }
  if (rest) yield [rest];
}

async function printPredictions(load: () => Promise<LoadedModel>): Promise<void> {
  const options = { threshold: { type: 'string' }, words: { type: 'boolean' }, explain: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const threshold = values.threshold === undefined ? undefined : Number(values.threshold);
  const model = await load();
  for await (const texts of positionals.length > 0 ? [positionals] : arrivingLines()) {
    const rows = texts.map((text) => ({ text, tokens: values.words ? spacedTokens(text) : undefined }));
    for (const answer of await model.predict(rows, { threshold, explain: values.explain }))
      console.log(JSON.stringify(inCodePoints(answer)));
  }
}

/** It does nothing unless the module at `url` is the script that Node.js was started with. */
export function runAsCommand(url: string | undefined, load: () => Promise<LoadedModel>): void {
  const script = globalThis.process?.argv?.[1];
  if (!script || !url?.endsWith('/predict.mjs') || !existsSync(script)) return;
  if (realpathSync(script) !== fileURLToPath(url)) return;
  printPredictions(load).catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
