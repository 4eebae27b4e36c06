import { extname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import type { Prediction } from '../data/example.js';
import { escapeFormula } from '../data/formats/formulas.js';
import { CODE_POINTS, offsetsIn } from '../data/formats/offsets.js';
import { printable } from '../data/printable.js';
import { errorAt } from '../data/problems.js';
import type { TaskName } from '../spec/names.js';
import { TASKS } from '../tasks/index.js';
import { jsonLine } from './output.js';

type Answer = Prediction & { text: string };
type Line = (answer: Answer, line: number, task: TaskName) => string;

const cellsOf = (answer: Answer, task: TaskName) => TASKS[task].show(answer.text, answer).map(printable);

/** Outside JavaScript, and in the files that Tenfold reads, offsets count code points. */
function inCodePoints(prediction: Answer): Answer {
  if (!prediction.spans) return prediction;
  const reach = offsetsIn(CODE_POINTS, prediction);
  return {
    ...prediction,
    spans: prediction.spans.map((span) => ({ ...span, ...reach(span) })),
  };
}

const asJson: Line = (prediction, line) => jsonLine({ line, ...inCodePoints(prediction) });

/** A prediction's line in each style of output. Those that a spreadsheet opens hold no formula. */
export const LINES = {
  plain: (answer, _, task) => cellsOf(answer, task).join('\t'),
  tsv: (answer, _, task) => cellsOf(answer, task).map(escapeFormula).join('\t'),
  csv: (answer, _, task) => stringify([cellsOf(answer, task).map(escapeFormula)], { quoted_match: /[;|]/, eof: false }),
  json: asJson,
  jsonl: asJson,
} satisfies Record<string, Line>;

export type Style = keyof typeof LINES;

/** As the flags say, or else the output's extension. */
export function styleOf({ json, jsonl, output = '' }: { json?: boolean; jsonl?: boolean; output?: string }): Style {
  if (json) return 'json';
  if (jsonl) return 'jsonl';
  const extension = extname(output).slice(1).toLowerCase();
  if (extension === 'xlsx') throw errorAt(output, undefined, 'predictions are not written as a workbook; use .csv');
  return Object.hasOwn(LINES, extension) ? (extension as Style) : 'plain';
}
