// Runs a compiled encoder over texts of any length, in batches.
import { range, sum } from '../base/collections.js';
import type { Progress } from '../base/job.js';
import type { Text } from '../data/example.js';
import { tokensOf, wordsOf } from '../data/tokens.js';
import { batchesOf } from '../nn/packing.js';
import type { Program } from '../nn/program.js';
import { addTo, rowOf, zeros, type Floats } from '../nn/values.js';
import type { Encoder } from './encoders/encoder.js';
import { readingWindows } from './encoders/windows.js';
import type { Network } from './network.js';

const BATCH_LENGTH = { texts: 768, words: 320 };

/** `[texts, width]`: each text's vector, from all of its windows. */
export async function readPooled(
  encoder: Encoder,
  program: Program<'pooled'>,
  texts: readonly string[],
  progress?: Progress,
): Promise<Floats> {
  const windows = texts.flatMap((text, row) => encoder.segmentsOf(text).map((segment) => ({ row, segment })));
  const vectors = zeros([texts.length, encoder.sumWidth ?? encoder.width]);
  for (const batch of batchesOf(windows, ({ segment }) => segment.length, BATCH_LENGTH.texts)) {
    const { pooled } = await program.run(encoder.feeds(batch.map(({ segment }) => segment)));
    batch.forEach(({ row }, i) => addTo(rowOf(vectors, row), rowOf(pooled, i)));
    progress?.(batch.at(-1)!.row + 1, texts.length);
  }
  return (await encoder.finish?.(vectors)) ?? vectors;
}

/** The same word by word, with the CRF's scores. A row's own spans are not looked at, not even to cut it into tokens. */
export async function readWords(
  { encoder, tags }: Network,
  program: Program,
  rows: readonly Text[],
  progress?: Progress,
): Promise<{ pooled: Floats; emissions: Floats; transitions: Floats }> {
  const windows = rows.flatMap(({ text, tokens }, row) => {
    const words = wordsOf(text, tokensOf({ text, tokens }));
    const lengths = words.map((word) => encoder.lengthOf(word));
    return readingWindows(lengths, encoder.window).map(({ start, end, kept }) => ({
      row,
      words: end - start,
      segment: encoder.segmentOf(words.slice(start, end)),
      kept: range(kept.end - kept.start).map((i) => kept.start - start + i),
    }));
  });
  const pooled = zeros([rows.length, encoder.sumWidth ?? encoder.width]);
  const emissions = zeros([sum(windows.map(({ kept }) => kept.length)), tags.length]);
  let transitions = zeros([tags.length, tags.length]);
  let token = 0;
  for (const batch of batchesOf(windows, ({ segment }) => segment.length, BATCH_LENGTH.words)) {
    const results = await program.run(encoder.feeds(batch.map(({ segment }) => segment)));
    transitions = results.transitions;
    let first = 0;
    batch.forEach(({ row, words, kept }, i) => {
      addTo(rowOf(pooled, row), rowOf(results.pooled, i));
      for (const word of kept) rowOf(emissions, token++).set(rowOf(results.emissions, first + word));
      first += words;
    });
    progress?.(batch.at(-1)!.row + 1, rows.length);
  }
  return { pooled: (await encoder.finish?.(pooled)) ?? pooled, emissions, transitions };
}
