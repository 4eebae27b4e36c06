import { extname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { escapeFormula } from '../data/formats/formulas.js';
import { offsetsIn } from '../data/formats/offsets.js';
import { printable } from '../data/printable.js';
import { errorAt } from '../data/problems.js';
import type { ClassPrediction, SpanPrediction } from '../deploy/predictor.js';
import { jsonLine } from './output.js';

type Prediction = ClassPrediction | SpanPrediction;

function cellsOf(prediction: Prediction): string[] {
  const { text } = prediction;
  if (!('spans' in prediction)) return [prediction.label ?? '', prediction.probability.toFixed(3), text].map(printable);
  const { spans } = prediction;
  const parts = spans.map(
    ({ start, type, text: mention }, i) => `${text.slice(spans[i - 1]?.end, start)}[${mention}](${type})`,
  );
  return [printable(parts.join('') + text.slice(spans.at(-1)?.end))];
}

/** Outside JavaScript, and in the files that Tenfold reads, offsets count code points. */
function inCodePoints(prediction: Prediction): Prediction {
  if (!('spans' in prediction)) return prediction;
  const reach = offsetsIn('code points', prediction.text);
  return {
    ...prediction,
    spans: prediction.spans.map((span) => ({ ...span, start: reach(span.start), end: reach(span.end) })),
  };
}

const asJson = (prediction: Prediction, line: number) => jsonLine({ line, ...inCodePoints(prediction) });

/** A prediction's line in each style of output. Those that a spreadsheet opens hold no formula. */
export const LINES = {
  plain: (prediction: Prediction) => cellsOf(prediction).join('\t'),
  tsv: (prediction: Prediction) => cellsOf(prediction).map(escapeFormula).join('\t'),
  csv: (prediction: Prediction) =>
    stringify([cellsOf(prediction).map(escapeFormula)], { quoted_match: /[;|]/, eof: false }),
  json: asJson,
  jsonl: asJson,
};

export type Style = keyof typeof LINES;

/** As the flags say, or else the output's extension. */
export function styleOf({ json, jsonl, output = '' }: { json?: boolean; jsonl?: boolean; output?: string }): Style {
  if (json) return 'json';
  if (jsonl) return 'jsonl';
  const extension = extname(output).slice(1).toLowerCase();
  if (extension === 'xlsx') throw errorAt(output, undefined, 'predictions are not written as a workbook; use .csv');
  return Object.hasOwn(LINES, extension) ? (extension as Style) : 'plain';
}
