import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { InputError } from '../base/errors.js';
import type { Tokenizer } from '../nn/pretrained/tokenizer.js';
import { rowOf, type Floats } from '../nn/values.js';
import { wordPieces } from './segments.js';

export interface WordVectors {
  width: number;
  /** Undefined for an unknown word. */
  of(word: string): Float32Array | undefined;
}

const NEWLINE = 10;
/** Enough of a line to hold its word and its first number. */
const HEAD_BYTES = 128;

async function* linesOf(path: string, end: number): AsyncGenerator<Buffer[]> {
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20, end })) {
    const lines: Buffer[] = [];
    rest = Buffer.concat([rest, chunk as Buffer]);
    for (let at; (at = rest.indexOf(NEWLINE)) >= 0; rest = rest.subarray(at + 1)) lines.push(rest.subarray(0, at));
    if (rest.length > 2 ** 20) throw new InputError(`${path} is not a GloVe text file: a line is longer than 1 MB.`);
    yield lines;
  }
  yield [rest];
}

/** A GloVe text file: a word and its numbers on each line. Only the places of lines are kept, as files reach 5 GB. */
export async function gloveVectors(path: string, mostBytes = Infinity): Promise<WordVectors> {
  const places = new Map<string, [start: number, length: number, line: number]>();
  let offset = 0;
  let number = 0;
  let width = 0;
  const decoder = new TextDecoder();
  const parse = (bytes: Uint8Array, line: number) => {
    const fields = decoder
      .decode(bytes)
      .trim()
      .split(/[ \t]+/);
    width ||= fields.length - 1;
    const vector = Float32Array.from(fields.slice(-width), Number);
    if (width < 2 || fields.length <= width || !vector.every(Number.isFinite)) {
      const numbers = width < 2 ? 'its numbers' : `${width} numbers`;
      throw new InputError(
        `${path}:${line}: expected a word and ${numbers}, separated by spaces, as in a GloVe text file.`,
      );
    }
    return vector;
  };
  for await (const lines of linesOf(path, mostBytes)) {
    for (const line of lines) {
      const start = offset;
      offset += line.length + 1;
      // word2vec's and fastText's text files start with a line of counts.
      if ((++number === 1 && /^\d+ \d+\s*$/.test(line.toString())) || line.length <= 1) continue;
      if (width === 0) parse(line, number);
      const [word, next] = decoder.decode(line.subarray(0, HEAD_BYTES)).split(/[ \t]/, 2);
      // Some published files have words with spaces in them, which no single token is.
      if (!places.has(word) && Number.isFinite(Number(next))) places.set(word, [start, line.length, number]);
    }
  }
  if (width === 0) throw new InputError(`${path} holds no word vectors.`);
  return {
    width,
    of(word) {
      const place = places.get(word) ?? places.get(word.toLowerCase());
      if (!place) return undefined;
      const file = openSync(path, 'r');
      const bytes = new Uint8Array(place[1]);
      readSync(file, bytes, 0, bytes.length, place[0]);
      closeSync(file);
      return parse(bytes, place[2]);
    },
  };
}

/** Throws if the file does not start as a GloVe text file does. */
export const checkGlove = (path: string) => gloveVectors(path, 2 ** 22);

/** The sum of a word's pieces in an encoder's embedding table, so that no word is unknown. */
export function tableVectors(table: Floats, tokenizer: Tokenizer): WordVectors {
  const piecesOf = wordPieces({ tokenizer });
  return {
    width: table.shape[1],
    of: (word) =>
      piecesOf(word)
        .map((piece) => rowOf(table, piece))
        .reduce((total, piece) => total.map((value, i) => value + piece[i])),
  };
}
