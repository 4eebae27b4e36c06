// Runs a compiled encoder over texts of any length, in batches.
import { range, sum } from '../base/collections.js';
import type { Progress } from '../base/job.js';
import type { Text } from '../data/example.js';
import { tokensOf, wordsOf } from '../data/tokens.js';
import { batchesOf } from '../nn/packing.js';
import type { Program } from '../nn/program.js';
import { addTo, filled, rowOf, zeros, type Floats } from '../nn/values.js';
import type { Encoder } from './encoders/encoder.js';
import { readingWindows } from './encoders/windows.js';
import type { Network, Summary } from './network.js';

const BATCH_LENGTH = { texts: 768, words: 320 };
const NO_WORDS = { start: 0, end: 0, kept: { start: 0, end: 0 } };

/** Joins the summaries of a batch's windows into those of their texts: `pooled` adds up, and `nearest` is the largest. */
function joinWindows(whole: Summary, part: Summary, rows: readonly number[]): void {
  const [texts] = whole.pooled.shape;
  if (part.nearest) whole.nearest ??= filled([texts, part.nearest.shape[1]], () => -Infinity);
  rows.forEach((row, i) => {
    addTo(rowOf(whole.pooled, row), rowOf(part.pooled, i));
    if (!part.nearest) return;
    const best = rowOf(whole.nearest!, row);
    rowOf(part.nearest, i).forEach((score, k) => (best[k] = Math.max(best[k], score)));
  });
}

async function finished(encoder: Encoder, whole: Summary): Promise<Summary> {
  return { ...whole, pooled: (await encoder.finish?.(whole.pooled)) ?? whole.pooled };
}

/** Each text's summary, from all of its windows. */
export async function readTexts(
  encoder: Encoder,
  program: Program,
  texts: readonly string[],
  progress?: Progress,
): Promise<Summary> {
  const windows = texts.flatMap((text, row) => encoder.segmentsOf(text).map((segment) => ({ row, segment })));
  const whole: Summary = { pooled: zeros([texts.length, encoder.sumWidth ?? encoder.width]) };
  for (const batch of batchesOf(windows, ({ segment }) => segment.length, BATCH_LENGTH.texts)) {
    const { pooled, nearest } = await program.run(encoder.feeds(batch.map(({ segment }) => segment)));
    joinWindows(
      whole,
      { pooled, nearest },
      batch.map(({ row }) => row),
    );
    progress?.(batch.at(-1)!.row + 1, texts.length);
  }
  return finished(encoder, whole);
}

/** The same word by word, with the CRF's scores. A row's own spans are not looked at, not even to cut it into tokens. */
export async function readWords(
  { encoder, labels, tags }: Network,
  program: Program,
  rows: readonly Text[],
  progress?: Progress,
): Promise<Summary & { emissions: Floats; transitions: Floats }> {
  const windows = rows.flatMap(({ text, tokens }, row) => {
    const words = wordsOf(text, tokensOf({ text, tokens }));
    const lengths = words.map((word) => encoder.lengthOf(word));
    // A label needs a summary even of a text with no words.
    const isBare = words.length === 0 && labels.length > 0;
    return (isBare ? [NO_WORDS] : readingWindows(lengths, encoder.window)).map(({ start, end, kept }) => ({
      row,
      words: end - start,
      segment: encoder.segmentOf(words.slice(start, end)),
      kept: range(kept.end - kept.start).map((i) => kept.start - start + i),
    }));
  });
  const whole: Summary = { pooled: zeros([rows.length, encoder.sumWidth ?? encoder.width]) };
  const emissions = zeros([sum(windows.map(({ kept }) => kept.length)), tags.length]);
  let transitions = zeros([tags.length, tags.length]);
  let token = 0;
  for (const batch of batchesOf(windows, ({ segment }) => segment.length, BATCH_LENGTH.words)) {
    const results = await program.run(encoder.feeds(batch.map(({ segment }) => segment)));
    transitions = results.transitions;
    let first = 0;
    joinWindows(
      whole,
      { pooled: results.pooled, nearest: results.nearest },
      batch.map(({ row }) => row),
    );
    batch.forEach(({ words, kept }) => {
      for (const word of kept) rowOf(emissions, token++).set(rowOf(results.emissions, first + word));
      first += words;
    });
    progress?.(batch.at(-1)!.row + 1, rows.length);
  }
  return { ...(await finished(encoder, whole)), emissions, transitions };
}
