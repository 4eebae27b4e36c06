// Texts as a frozen encoder sees them. Everything that labelling learns is a light model on top of these.
import { range, remembering } from '../base/collections.js';
import type { Progress } from '../base/job.js';
import type { ModelRef } from '../base/pretrained.js';
import type { Example, Text } from '../data/example.js';
import { tokensOf, wordsOf } from '../data/tokens.js';
import { readTexts, readWords } from '../inference/network.js';
import { tableVectors } from '../inference/word-vectors.js';
import { encoderBody } from '../models/encoders/encoder.js';
import { Transformer } from '../models/encoders/transformer.js';
import { Graph } from '../nn/graph.js';
import { products } from '../nn/neighbours.js';
import { compile, onDemand, type Program } from '../nn/program.js';
import { rowOf, toUnitRows, zeros, type Floats } from '../nn/values.js';

export interface Encoded extends Text {
  /** That of the first encoder, at length 1. It tells how alike the subjects of two texts are. */
  vector: Float32Array;
  /** The vectors of all the encoders side by side, each times its weight. */
  features: Float32Array;
  /** Each token's state, of length 1, if the task has mentions. */
  words?: Float32Array[];
  /** The same out of context. Equal words share one array. */
  lexical: () => Float32Array[];
}

export type Taught = Example & Encoded;

export interface EncoderChoice {
  ref: ModelRef;
  folder: string;
  weight: number;
}

/** So many texts' products with the training rows are in memory at once. */
const CHUNK = 1_024;

export type States = Pick<Encoded, 'vector' | 'words'>;

class FrozenEncoder {
  private readonly transformer: Transformer;
  private readonly program: Program;
  readonly vectorOf: (word: string) => Float32Array;

  constructor(
    { folder, ref }: EncoderChoice,
    private readonly readsWords: boolean,
  ) {
    this.transformer = new Transformer(folder, 'float32', ref);
    const table = tableVectors(this.transformer.bert.words, this.transformer.tokenizer);
    this.vectorOf = remembering((word) => toUnitRows(matrixOf([table.of(word)!])).data);
    this.program = onDemand(() => {
      const graph = new Graph();
      const { pooled, words } = this.transformer.build({ graph, parameters: new Map() });
      return compile<string>(graph, readsWords ? { pooled, emissions: words } : { pooled });
    });
  }

  async read(texts: readonly Text[], progress?: Progress): Promise<States[]> {
    const { transformer: encoder, program } = this;
    const body = encoderBody(encoder, program);
    if (!this.readsWords) {
      const strings = texts.map(({ text }) => text);
      const vectors = toUnitRows(await encoder.finish((await readTexts(body, strings, progress)).pooled));
      return texts.map((_, i) => ({ vector: rowOf(vectors, i) }));
    }
    // It is read as a tagger whose scores for a word are the word's state itself.
    const tagger = { tags: range(encoder.wordWidth).map(String), labels: [] };
    const found = await readWords(body, tagger, texts, progress);
    const pooled = toUnitRows(await encoder.finish(found.pooled));
    const emissions = toUnitRows(found.emissions!);
    let next = 0;
    return texts.map((each, i) => ({
      vector: rowOf(pooled, i),
      words: tokensRead(each).map(() => rowOf(emissions, next++)),
    }));
  }

  async release(): Promise<void> {
    await this.program.release();
    await this.transformer.release();
  }
}

export class TextEncoder {
  private readonly members: FrozenEncoder[];

  /** Only the first encoder reads words. */
  constructor(
    private readonly choices: readonly EncoderChoice[],
    readsWords: boolean,
  ) {
    this.members = choices.map((choice, i) => new FrozenEncoder(choice, readsWords && i === 0));
  }

  async encode<T extends Text>(texts: readonly T[], progress?: Progress): Promise<(T & Encoded)[]> {
    const states = await this.read(texts, progress);
    const { vectorOf } = this.members[0];
    return texts.map((each, i) => ({
      ...each,
      ...states[i][0],
      features: Float32Array.from(
        states[i].flatMap(({ vector }, k) => Array.from(vector, (value) => this.choices[k].weight * value)),
      ),
      lexical: () => wordsOf(each.text, tokensRead(each)).map(vectorOf),
    }));
  }

  /** For each text, what each encoder makes of it. */
  protected async read(texts: readonly Text[], progress?: Progress): Promise<States[][]> {
    const { members } = this;
    const found: States[][] = [];
    for (const [k, member] of members.entries())
      found.push(await member.read(texts, (done, total) => progress?.(k + done / total, members.length)));
    return texts.map((_, i) => found.map((states) => states[i]));
  }

  async release(): Promise<void> {
    for (const member of this.members) await member.release();
  }
}

/** The tokens that `words` are for. A row's own mentions do not cut them. */
export const tokensRead = ({ text, tokens }: Text) => tokensOf({ text, tokens });

export function matrixOf(rows: readonly Float32Array[]): Floats {
  const matrix = zeros([rows.length, rows.at(0)?.length ?? 0]);
  rows.forEach((row, i) => rowOf(matrix, i).set(row));
  return matrix;
}

export const vectorsOf = (texts: readonly States[]) => texts.map(({ vector }) => vector);

export const featuresIn = (texts: readonly Encoded[]) => texts.map(({ features }) => features);

/** What `use` makes of each vector's products with the rows of `others`. */
export async function mapProducts<T>(
  vectors: readonly Float32Array[],
  others: Floats,
  use: (products: Float32Array, position: number) => T,
): Promise<T[]> {
  const results: T[] = [];
  while (results.length < vectors.length) {
    const chunk = vectors.slice(results.length, results.length + CHUNK);
    const found = await products(matrixOf(chunk), others);
    for (const i of chunk.keys()) results.push(use(rowOf(found, i), results.length));
  }
  return results;
}

/** Each text's cosine with the nearest of some others, or -1 if there are none. */
export function closenessTo(texts: readonly States[], others: readonly Float32Array[]): Promise<number[]> {
  return mapProducts(vectorsOf(texts), matrixOf(others), (cosines) => cosines.reduce((a, b) => Math.max(a, b), -1));
}
