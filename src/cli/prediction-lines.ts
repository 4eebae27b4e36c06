import { extname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { errorAt, printable } from '../base/messages.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { inCodePoints, type Answer } from '../formats/answer.js';
import { escapeFormula } from '../formats/codecs/formulas.js';
import { jsonLine } from './output.js';

type Line = (answer: Answer, line: number, task: TaskName) => string;

const cellsOf = (answer: Answer, task: TaskName) => TASKS[task].show(answer.text, answer).map(printable);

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
