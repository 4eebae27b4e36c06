// Runs a network over texts of any length, in batches. Tenfold's own graphs and an export's ONNX files both do it so.
import type { Progress } from '../base/job.js';
import type { Text } from '../data/example.js';
import { tokensOf, wordsOf } from '../data/tokens.js';
import { batchesOf } from '../nn/packing.js';
import { addTo, filled, rowOf, zeros, type Floats } from '../nn/values.js';
import type { Outputs, Vocabulary } from './outputs.js';
import type { Segment, Segmenter } from './segments.js';
import { readingWindows } from './windows.js';

const BATCH_LENGTH = { texts: 768, words: 320 };
const NO_WORDS = { start: 0, end: 0, kept: { start: 0, end: 0 } };

/** All that the head for labels knows of each text. */
export interface Summary<Values = Floats> {
  /** `[texts, width]` */
  pooled: Values;
  /** `[texts, labels]`: the cosine of each label with the token that is nearest to it. */
  nearest?: Values;
}

/** An encoder, with the CRF if there is one. */
export interface Body<Own extends Segment = Segment> {
  segmenter: Segmenter<Own>;
  /** Of `pooled`. */
  sumWidth: number;
  /** The summary of each segment, and the emissions of all their words in order. */
  run(segments: Own[]): Promise<Summary & Outputs['scores']>;
}

interface Window<Own> {
  row: number;
  segment: Own;
}

/** Joins the windows' summaries into those of their texts: `pooled` adds up, and `nearest` is the largest. */
async function summarise<Own extends Segment, Each extends Window<Own>>(
  body: Body<Own>,
  batches: Each[][],
  texts: number,
  progress?: Progress,
  use?: (batch: Each[], scores: Outputs['scores']) => void,
): Promise<Summary> {
  const whole: Summary = { pooled: zeros([texts, body.sumWidth]) };
  for (const [done, batch] of batches.entries()) {
    const { pooled, nearest, ...scores } = await body.run(batch.map(({ segment }) => segment));
    if (nearest) whole.nearest ??= filled([texts, nearest.shape[1]], () => -Infinity);
    batch.forEach(({ row }, i) => {
      addTo(rowOf(whole.pooled, row), rowOf(pooled, i));
      if (!nearest) return;
      const best = rowOf(whole.nearest!, row);
      rowOf(nearest, i).forEach((score, k) => (best[k] = Math.max(best[k], score)));
    });
    use?.(batch, scores);
    progress?.(done + 1, batches.length);
  }
  return whole;
}

/** Windows of like length share a batch, which spares most of the padding. */
function byLength<Each extends Window<Segment>>(windows: Each[], batchLength: number): Each[][] {
  const sorted = windows.toSorted((a, b) => a.segment.length - b.segment.length);
  return batchesOf(sorted, ({ segment }) => segment.length, batchLength);
}

/** Each text's summary, from all of its windows. */
export function readTexts<Own extends Segment>(
  body: Body<Own>,
  texts: readonly string[],
  progress?: Progress,
): Promise<Summary> {
  const windows = texts.flatMap((text, row) => body.segmenter.segmentsOf(text).map((segment) => ({ row, segment })));
  return summarise(body, byLength(windows, BATCH_LENGTH.texts), texts.length, progress);
}

/** The same word by word, with the CRF's scores. A row's own spans are not looked at, not even to cut it into tokens. */
export async function readWords<Own extends Segment>(
  body: Body<Own>,
  { labels, tags }: Vocabulary,
  rows: readonly Text[],
  progress?: Progress,
): Promise<Summary & Outputs['scores']> {
  const { segmenter } = body;
  let count = 0;
  const windows = rows.flatMap(({ text, tokens }, row) => {
    const words = wordsOf(text, tokensOf({ text, tokens }));
    const offset = count;
    count += words.length;
    // A label needs a summary even of a text with no words.
    const isBare = words.length === 0 && labels.length > 0;
    const runs = isBare ? [NO_WORDS] : readingWindows(words.map(segmenter.lengthOf), segmenter.window);
    return runs.map((run) => ({ ...run, row, offset, segment: segmenter.segmentOf(words.slice(run.start, run.end)) }));
  });
  const emissions = zeros([count, tags.length]);
  let transitions = zeros([tags.length, tags.length]);
  const summary = await summarise(
    body,
    byLength(windows, BATCH_LENGTH.words),
    rows.length,
    progress,
    (batch, scores) => {
      transitions = scores.transitions!;
      let first = 0;
      for (const { start, end, kept, offset } of batch) {
        for (let word = kept.start; word < kept.end; word++)
          rowOf(emissions, offset + word).set(rowOf(scores.emissions!, first + word - start));
        first += end - start;
      }
    },
  );
  return { ...summary, emissions, transitions };
}

/** The scores of a network's heads. `head` gives those of the labels. */
export async function scoresOf(
  { labels }: Vocabulary,
  { pooled, nearest, ...scores }: Summary & Outputs['scores'],
  head: (summary: Required<Summary>) => Promise<Outputs['scores']>,
): Promise<Outputs['scores']> {
  const byLabel = zeros([pooled.shape[0], labels.length]);
  if (labels.length === 0) return scores;
  return {
    ...scores,
    ...(pooled.shape[0] > 0 ? await head({ pooled, nearest: nearest ?? byLabel }) : { logits: byLabel }),
  };
}

export function readRows<Own extends Segment>(
  body: Body<Own>,
  vocabulary: Vocabulary,
  rows: readonly Text[],
  progress?: Progress,
) {
  if (vocabulary.tags.length > 0) return readWords(body, vocabulary, rows, progress);
  return readTexts(
    body,
    rows.map(({ text }) => text),
    progress,
  );
}
