import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { InputError } from '../base/errors.js';
import { counted, printable, quoted } from '../base/messages.js';
import { suggestTexts, takeAnswers } from '../client/labelling.js';
import type { LabelledFile } from '../labelling/labelled-file.js';
import type { LabelOptions } from '../runs/options/labelling.js';
import { commandLine } from '../runs/options/command-line.js';
import { printJson, printNote } from './output.js';
import { withProgress } from './progress-display.js';
import { stopSignal, wholeNumber } from './standing.js';

const EXAMPLES_SHOWN = 3;

type Flags = LabelOptions & { host: string; port: string; json?: boolean };

/** A command on the same rows, with the flags that say how they are read. */
function onSameRows(command: string, file: string | undefined, options: LabelOptions, more: object): string {
  const { labelNames, task, dev, test, format, encoding, textColumn, labelColumn } = options;
  return commandLine(command, file, {
    labelNames,
    task,
    dev,
    test,
    format,
    encoding,
    textColumn,
    labelColumn,
    ...more,
  });
}

function printResult(
  { path, added, corrected, offTopic, notes }: LabelledFile,
  options: LabelOptions,
  print = console.log,
) {
  const mended = corrected > 0 ? `, and ${counted(corrected, 'row')} corrected` : '';
  print(`Wrote ${printable(path)}, with ${counted(added, 'new row')}${mended}.`);
  if (offTopic) printNote(`The off-topic texts are in ${printable(offTopic)}, for train --off-topic.`);
  notes.forEach(printNote);
  const { unlabelled } = options;
  const pool = unlabelled && !existsSync(unlabelled) ? { register: unlabelled } : { unlabelled };
  printNote(`Next: ${onSameRows('train', path, options, { format: undefined, ...pool })}`);
}

async function writeNext(file: string | undefined, options: LabelOptions, json?: boolean): Promise<void> {
  const result = await withProgress((observer) => suggestTexts(file, options, observer));
  if (json) return printJson(result);
  const { path, texts, groups, notes } = result;
  console.log(`Wrote ${counted(texts.length, 'text')} with suggested labels to ${printable(path)}.`);
  if (groups.length > 0) console.log('\nThese groups of texts are unlike your rows, and may be new classes:');
  for (const group of groups) console.log(`  - ${group.slice(0, EXAMPLES_SHOWN).map(quoted).join('\n    ')}`);
  notes.forEach(printNote);
  const confirming = onSameRows('label', file, options, { answers: path });
  printNote(`\nThey count as your rows only once you have checked every one, and run: ${confirming}`);
}

async function servePage(file: string | undefined, { host, port, json, ...options }: Flags): Promise<void> {
  const { startLabelling } = await import('../view/labelling.js');
  const token = process.env.TENFOLD_VIEW_TOKEN?.trim() || undefined;
  const address = { host, port: wholeNumber('--port', port, 0, 65_535), token };
  const page = await withProgress((observer) => startLabelling(file, { ...options, ...address }, observer));
  const stopped = once(stopSignal(), 'abort');
  if (json) printJson({ url: page.url, path: page.path });
  else console.log(`Open ${page.url} in a browser. Ctrl-C stops it, and loses no answer.`);
  await stopped;
  const result = await page.close();
  if (result) printResult(result, options, json ? printNote : console.log);
}

export async function labelCommand(file: string | undefined, flags: Flags): Promise<number> {
  const { host, port, json, ...options } = flags;
  const { next, answers } = options;
  if (next !== undefined && answers !== undefined)
    throw new InputError('Give --answers first, and then --next by itself.');
  if (next !== undefined) await writeNext(file, options, json);
  else if (answers === undefined) await servePage(file, flags);
  else {
    const result = await withProgress((observer) => takeAnswers(file, { ...options, answers }, observer));
    if (json) printJson(result);
    else printResult(result, options);
  }
  return 0;
}
