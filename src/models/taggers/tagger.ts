import { range, sum } from '../../base/collections.js';
import type { Progress } from '../../base/job.js';
import type { Example, Range, Span } from '../../data/example.js';
import { spansFromBio, tokensOf, wordsOf } from '../../data/tokens.js';
import { bestPath, pathShares, tagShares } from '../../nn/crf.js';
import { Graph } from '../../nn/graph.js';
import { batchesOf } from '../../nn/packing.js';
import { compile, onDemand } from '../../nn/program.js';
import { loadTensors } from '../../nn/safetensors.js';
import { rowOf, type Floats } from '../../nn/values.js';
import { crfScores } from './crf-tagger.js';
import type { Network } from './network.js';
import { readingWindows } from './windows.js';

const READING_BATCH = 320;

export type Found = Span & { probability?: number };

type Texts = readonly Pick<Example, 'text' | 'tokens'>[];

export interface Tagger {
  types: string[];
  /** The mentions in each row. Its own spans are not looked at, not even to cut it into tokens. */
  tag(rows: Texts, options?: { progress?: Progress; withProbabilities?: boolean }): Promise<Found[][]>;
  /** For each token of each row, the probability of each tag of `tagSetOf`. */
  shares(rows: Texts, progress?: Progress): Promise<Float32Array[][]>;
  release(): Promise<void>;
}

/** `saved` is what `trainTagger` returned. */
export function loadTagger(network: Network, saved: Uint8Array): Tagger {
  const { tensors: parameters, info: tags } = loadTensors<string[]>(saved);
  const program = onDemand(() => {
    const building = { graph: new Graph(), parameters };
    return compile(building.graph, crfScores(network.build(building), network.width, tags, building));
  });

  function decode(tokens: Range[], emissions: Float32Array[], transitions: Floats, withProbabilities?: boolean) {
    const path = bestPath(emissions, transitions);
    const positions = tokens.map((_, i) => ({ start: i, end: i + 1 }));
    const mentions = spansFromBio(
      positions,
      path.map((index) => tags[index]),
    );
    const shareOf = withProbabilities && mentions.length > 0 ? pathShares(emissions, transitions) : undefined;
    return mentions.map(({ start, end, type }) => ({
      start: tokens[start].start,
      end: tokens[end - 1].end,
      type,
      ...(shareOf && { probability: shareOf(start, path.slice(start, end), tags.indexOf(`I-${type}`)) }),
    }));
  }

  /** What `conclude` makes of each row's scores. A row with no tokens gives nothing. */
  async function read<T>(
    rows: Texts,
    conclude: (tokens: Range[], emissions: Float32Array[], transitions: Floats) => T[],
    progress?: Progress,
  ): Promise<T[][]> {
    const tokens = rows.map(({ text, tokens }) => tokensOf({ text, tokens }));
    const windows = rows.flatMap(({ text }, row) => {
      const words = wordsOf(text, tokens[row]);
      const lengths = words.map((word) => network.lengthOf(word));
      return readingWindows(lengths, network.window).map(({ start, end, kept }) => ({
        row,
        words: words.slice(start, end),
        length: sum(lengths.slice(start, end)),
        kept: range(kept.end - kept.start).map((i) => kept.start - start + i),
      }));
    });
    const results = rows.map((): T[] => []);
    let pending: Float32Array[] = [];
    for (const batch of batchesOf(windows, ({ length }) => length, READING_BATCH)) {
      const { emissions, transitions } = await program.run(network.feeds(batch.map(({ words }) => words)));
      let first = 0;
      for (const { row, words, kept } of batch) {
        pending.push(...kept.map((word) => rowOf(emissions, first + word)));
        first += words.length;
        if (pending.length < tokens[row].length) continue;
        results[row] = conclude(tokens[row], pending, transitions);
        pending = [];
        progress?.(row + 1, rows.length);
      }
    }
    return results;
  }

  return {
    types: tags.filter((tag) => tag.startsWith('B-')).map((tag) => tag.slice(2)),
    tag: (rows, { progress, withProbabilities } = {}) =>
      read(rows, (...scores) => decode(...scores, withProbabilities), progress),
    shares: (rows, progress) => read(rows, (_, ...scores) => tagShares(...scores), progress),
    release: () => program.release(),
  };
}
