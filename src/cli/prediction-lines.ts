import { extname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { errorAt, printable } from '../base/messages.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { inCodePoints, type Answer } from '../formats/answer.js';
import { namedColumn } from '../formats/codecs/column-names.js';
import { escapeFormula, NEEDS_QUOTES } from '../formats/codecs/formulas.js';
import type { TextLine } from '../formats/texts.js';
import { jsonLine } from './output.js';

type Line = (answer: Answer, input: TextLine, task: TaskName) => string;

const cellsOf = (answer: Answer, task: TaskName) => TASKS[task].show(answer.text, answer).map(printable);

const asJson: Line = (prediction, { line }) => jsonLine({ line, ...inCodePoints(prediction) });

/** The columns that a table gains for each kind of annotation, and their places among the cells that a task shows. */
const ADDED = {
  labels: [
    ['prediction', 0],
    ['probability', 1],
  ],
  spans: [['predicted_entities', -1]],
} as const;

function unusedName(name: string, names: readonly string[], count = 1): string {
  const candidate = count === 1 ? name : `${name}_${count}`;
  return namedColumn(candidate, names) === undefined ? candidate : unusedName(name, names, count + 1);
}

const asText = (cell: string) => (/^-\d+([.,]\d+)?$/.test(cell) ? cell : escapeFormula(cell));

/** A row of the user's table with the answer after it, below the header if it is the first. Other texts get `bare`. */
function inTable(delimiter: string, bare: (cells: string[]) => string): Line {
  return (answer, { cells, header }, task) => {
    if (!cells) return bare(cellsOf(answer, task).map(escapeFormula));
    const added = TASKS[task].annotations.flatMap((part) => [...ADDED[part]]);
    const shown = TASKS[task].show(answer.text, answer);
    const rows = [[...cells, ...added.map(([, place]) => shown.at(place)!)]];
    if (header) rows.unshift([...header.names, ...added.map(([name]) => unusedName(name, header.names))]);
    // Without a byte-order mark, Excel does not take a file for UTF-8.
    const options = { delimiter, quoted_match: [/[;|]/, NEEDS_QUOTES], bom: header?.forExcel, eof: false };
    return stringify(
      rows.map((row) => row.map(asText)),
      options,
    );
  };
}

/** A prediction's line in each style of output. Those that a spreadsheet opens hold no formula. */
export const LINES = {
  plain: (answer, _, task) => cellsOf(answer, task).join('\t'),
  tsv: inTable('\t', (cells) => cells.join('\t')),
  csv: inTable(',', (cells) => stringify([cells], { quoted_match: /[;|]/, eof: false })),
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
