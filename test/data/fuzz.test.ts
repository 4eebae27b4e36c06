import { statSync } from 'node:fs';
import { cp, readFile, readdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { unzipSync, zipSync } from 'fflate';
import { InputError } from '../../src/base/errors.js';
import { Random } from '../../src/base/random.js';
import { checkDatasets } from '../../src/formats/check.js';
import { readDataset } from '../../src/formats/dataset.js';
import { FORMATS } from '../../src/formats/codecs/catalogue.js';
import { SAMPLES, samplePath, scratch } from './files.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 60);
const PIECES = [
  ...'\n\r\t ",;:[]{}()#-*&|_0\\😀\0',
  '\n\n',
  'null',
  '[]',
  '{}',
  '1e99',
  '-1',
  '0.5',
  'B-',
  'I-x',
  '"__proto__"',
  '<!--',
];

function mutate(bytes: Uint8Array, random: Random): Uint8Array {
  let text = Buffer.from(bytes).toString();
  for (let edits = 1 + random.int(3); edits > 0; edits--) {
    // Replacing a whole value keeps JSON valid, which reaches the code behind the parser.
    const values = [...text.matchAll(/"[^"]*"|\d+|\[[^[\]]*\]|\{[^{}]*\}/g)];
    const value = values.length > 0 && random.int(2) ? random.pick(values) : undefined;
    const start = value?.index ?? random.int(text.length);
    const end = start + (value?.[0].length ?? random.pick([0, 0, 1, 5, 40, 1000]));
    const piece = value
      ? random.pick(['null', '[]', '{}', '""', '-1', '99', '0.5', '[[]]', '"x"', random.pick(values)[0]])
      : random.pick(PIECES);
    text = text.slice(0, start) + piece + text.slice(end);
  }
  return Buffer.from(text);
}

function mutateWorkbook(bytes: Uint8Array, random: Random): Uint8Array {
  const parts: Record<string, Uint8Array> = unzipSync(bytes);
  const name = random.pick(Object.keys(parts).filter((part) => /sheet|workbook|Strings/.test(part)));
  return zipSync({ ...parts, [name]: mutate(parts[name], random) });
}

const flipByte = (bytes: Uint8Array, random: Random) =>
  Uint8Array.from(bytes).with(random.int(bytes.length), random.int(256));
const BINARY: Record<string, typeof mutate> = { xlsx: mutateWorkbook, parquet: flipByte };

test.each(FORMATS)('a damaged $name file gives valid examples or a located error', async ({ name }) => {
  const random = new Random('fuzz', name);
  const path = scratch(SAMPLES[name]);
  await cp(samplePath(name), path, { recursive: true });
  const files = (await stat(path)).isDirectory()
    ? (await readdir(path, { recursive: true }))
        .sort()
        .map((file) => join(path, file))
        .filter((file) => statSync(file).isFile())
    : [path];
  for (let run = 0; run < RUNS; run++) {
    const file = random.pick(files);
    const original = await readFile(file);
    await writeFile(file, (BINARY[name] ?? mutate)(original, random));
    const train = await readDataset(path).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      expect(error.message).toContain(dirname(path));
      expect(error.message).not.toMatch(/\p{Cc}|undefined/u);
    });
    if (train) {
      expect(checkDatasets({ train }).usable).toBe(new Set(train.examples.map(({ id }) => id)).size);
      for (const { text, spans = [] } of train.examples) {
        const invalid = spans.filter(
          ({ start, end }, i) => !((spans[i - 1]?.end ?? 0) <= start && start < end && end <= text.length),
        );
        expect(invalid).toEqual([]);
      }
    }
    await writeFile(file, original);
  }
});
