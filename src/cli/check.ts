import { InputError } from '../base/errors.js';
import { counted, formatCount, printable, quoted } from '../base/messages.js';
import { TASKS } from '../data/tasks/index.js';
import type { Count } from '../data/tasks/task.js';
import { splitAllByScope } from '../evaluation/out-of-scope.js';
import { checkDatasets, type CheckReport, type DataSummary, type ShownRow } from '../formats/check.js';
import { formatNamed } from '../formats/codecs/catalogue.js';
import { readDatasets, type ReadOptions } from '../formats/dataset.js';
import { parseOptions } from '../runs/options/index.js';
import { CHECK_OPTIONS, SUSPECTS } from '../runs/options/labelling.js';
import { commandLine } from '../runs/options/command-line.js';
import { printJson } from './output.js';

const LARGEST_SHOWN = 12;
const SMALLEST_SHOWN = 4;
const BAR_WIDTH = 24;

function headline({ path, task, examples, usable, classes, types, mentions, tokens }: DataSummary): string {
  const parts = [counted(examples, 'example') + (usable === examples ? '' : ` (${formatCount(usable)} for training)`)];
  const { annotations, words } = TASKS[task];
  if (annotations.includes('labels')) parts.push(counted(classes.length, ...words.name));
  if (annotations.includes('spans') && tokens) parts.push(counted(tokens, 'token'));
  if (mentions !== undefined) parts.push(`${counted(mentions, 'mention')} of ${counted(types.length, 'type')}`);
  return `${printable(path)}: ${parts.join(', ')}`;
}

function balance(counts: Count[]): string[] {
  const width = formatCount(counts[0]?.count ?? 0).length;
  const line = ({ name, count }: Count): string => {
    const bar = '█'.repeat(Math.ceil((BAR_WIDTH * count) / counts[0].count)).padEnd(BAR_WIDTH);
    return `  ${formatCount(count).padStart(width)} ${bar} ${printable(name.slice(0, 80))}`;
  };
  const hidden = counts.length - LARGEST_SHOWN - SMALLEST_SHOWN;
  if (hidden <= 1) return counts.map(line);
  const gap = `  … ${formatCount(hidden)} more; --json lists them all`;
  return [...counts.slice(0, LARGEST_SHOWN).map(line), gap, ...counts.slice(-SMALLEST_SHOWN).map(line)];
}

function shown({ text, labels = [], mentions = [] }: ShownRow): string[] {
  const entities = mentions.map(
    ({ text, type, role, value }) =>
      `${quoted(text)} ${printable(type)}${role ? ` as ${printable(role)}` : ''}${value ? ` = ${quoted(value)}` : ''}`,
  );
  const parts = [labels.map(printable).join(' + '), entities.join(', ')].filter(Boolean);
  return [`  ${quoted(text)}`, `    → ${parts.join('; ') || 'no label'}`];
}

/** `allClear` is what it says if there is no problem. */
function render(report: CheckReport, allClear: string[]): string {
  const format = `The format is ${report.format} (${formatNamed(report.format).description}).`;
  const problems = report.problems.map(({ severity, message }) => `${severity}: ${message}`);
  return [
    [headline(report), ...[format, ...report.detected].map((sentence) => `  ${sentence}`)],
    report.sample.flatMap(shown),
    ...TASKS[report.task].annotations.map((part) => balance({ labels: report.classes, spans: report.types }[part])),
    [report.dev, report.test].flatMap((summary) => (summary ? headline(summary) : [])),
    problems.length > 0 ? problems : allClear,
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Prints what was read and what is wrong with it. Returns 2 if a file has an error. */
export async function checkCommand(
  file: string,
  options: ReadOptions & {
    outOfScope?: string;
    dev?: string;
    test?: string;
    suspects?: true | string;
    encoder?: string;
    json?: boolean;
  },
): Promise<number> {
  const { json, suspects: asked, encoder, ...given } = options;
  const { suspects } = parseOptions({ suspects: SUSPECTS }, { suspects: asked });
  if (encoder !== undefined && !suspects) throw new InputError('--encoder is only for --suspects');
  const { outOfScope, ...reading } = parseOptions(CHECK_OPTIONS, given);
  const found = await readDatasets(file, reading);
  const { datasets } = splitAllByScope(found, outOfScope, (note) => found.train.detected.push(note));
  const report = checkDatasets(datasets);
  const errors = report.problems.filter(({ severity }) => severity === 'error');
  if (!json) console.log(render(report, suspects ? [] : ['No problems found.']));
  const looking = suspects && errors.length === 0 ? await import('./suspects.js') : undefined;
  const audit = await looking?.lookForSuspects(file, { ...given, encoder }, suspects!, json);
  if (json) printJson({ ...report, ...audit });
  else if (errors.length === 0) {
    const hint = suspects ? '' : '\nTo look for wrong labels, add --suspects.';
    console.error(`${hint}\nNext: ${commandLine('train', file, given)}`);
  }
  return errors.length > 0 ? 2 : 0;
}
