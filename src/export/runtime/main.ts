// An export's predict.mjs, which the build bundles from this file and the inference code that Tenfold itself runs.
import { existsSync, realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { hashFiles } from '../../base/hash.js';
import { spacedTokens } from '../../data/tokens.js';
import { inCodePoints, type Answer } from '../../formats/answer.js';
import type { Calibrated } from '../../inference/answers.js';
import { onExcerpts } from '../../inference/excerpt.js';
import type { Explained } from '../../inference/explain.js';
import { blendOf, type Scorer, type Vocabulary } from '../../inference/outputs.js';
import { predictorOf, type LoadedModel } from '../../inference/predictor.js';
import { bytesOf } from '../../nn/values.js';
import { jsonIn, READERS, type ExportFolder, type MemberFiles } from './members.js';

interface Manifest extends Calibrated, Vocabulary {
  members: MemberFiles[];
  checksums: Record<string, string>;
}

const urlOf = (name: string) => new URL(name, import.meta.url);

async function readBeside(name: string): Promise<Uint8Array | ArrayBuffer> {
  const url = urlOf(name);
  if (url.protocol === 'file:') return readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.href} gave status ${response.status}`);
  return response.arrayBuffer();
}

async function digestOf(bytes: Uint8Array): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytesOf(bytes)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** `read` gives the bytes of a file of this folder, for a place where they do not lie beside this script. */
export async function load(read = readBeside): Promise<LoadedModel> {
  const bytesIn = async (name: string) => {
    const content = await read(name);
    return ArrayBuffer.isView(content) ? content : new Uint8Array(content);
  };
  const manifest = jsonIn<Manifest>(await bytesIn('tenfold.json'));
  function check(name: string, digest: string): void {
    if (digest !== manifest.checksums[name]) throw new Error(`${name} is damaged; copy or export the model again`);
  }
  const folder: ExportFolder = {
    ...manifest,
    async read(name) {
      const bytes = await bytesIn(name);
      // A page on plain HTTP has no crypto.subtle.
      if (crypto.subtle) check(name, await digestOf(bytes));
      return bytes;
    },
    async pathOf(name) {
      const path = fileURLToPath(urlOf(name));
      check(name, await hashFiles([path]));
      return path;
    },
  };
  const members: Scorer[] = [];
  for (const member of manifest.members)
    members.push(onExcerpts(await READERS[member.reader](member, folder), member.excerpt));
  return predictorOf(manifest, blendOf(manifest, members));
}

let loaded: Promise<LoadedModel> | undefined;

/** A text that is already cut into words is `{ text, tokens: [{ start, end }] }`. Offsets count UTF-16 units. */
export async function predict(...given: Parameters<LoadedModel['predict']>): Promise<(Answer & Explained)[]> {
  loaded ??= load().catch((error: unknown) => {
    loaded = undefined;
    throw error;
  });
  return (await loaded).predict(...given);
}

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

async function main(): Promise<void> {
  const options = { threshold: { type: 'string' }, words: { type: 'boolean' }, explain: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const threshold = values.threshold === undefined ? undefined : Number(values.threshold);
  for await (const texts of positionals.length > 0 ? [positionals] : arrivingLines()) {
    const rows = texts.map((text) => ({ text, tokens: values.words ? spacedTokens(text) : undefined }));
    for (const answer of await predict(rows, { threshold, explain: values.explain }))
      console.log(JSON.stringify(inCodePoints(answer)));
  }
}

function isCommand(): boolean {
  const script = globalThis.process?.argv?.[1];
  if (!script || !import.meta.url?.endsWith('/predict.mjs') || !existsSync(script)) return false;
  return realpathSync(script) === fileURLToPath(import.meta.url);
}

if (isCommand()) {
  main().catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
