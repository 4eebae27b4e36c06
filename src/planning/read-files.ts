import { InputError } from '../base/errors.js';
import { assertUsable, checkDatasets } from '../data/check.js';
import { readDatasets, type Dataset } from '../data/dataset.js';
import { namesIn, USER, type Mention } from '../data/example.js';
import { assertCount } from '../data/limits.js';
import { readMentions } from '../data/mentions-file.js';
import { PersonalValues, withStandIns } from '../data/personal-data.js';
import { counted, errorAt, place } from '../data/problems.js';
import { contentKey } from '../data/provenance.js';
import { readTexts } from '../data/texts.js';
import type { Options } from '../options/index.js';
import { TASKS } from '../tasks/index.js';
import type { Files } from './samples.js';

/** Its format is its own, and it has the training file's encoding. */
async function readUnlabelled(path: string, { encoding, textColumn }: Options): Promise<string[]> {
  const texts: string[] = [];
  for await (const batch of readTexts(path, { encoding, textColumn })) {
    for (const { text } of batch) if (text.trim()) texts.push(text.trim());
    assertCount(path, texts.length, 'rows');
  }
  if (texts.length === 0) throw errorAt(path, undefined, 'the file holds no text');
  return texts;
}

const usersRows = ({ file: { rows, added } }: Dataset) =>
  added.size > 0 ? rows.filter(({ text }) => !added.has(contentKey(text))) : rows;

/** Reads and checks the files. Rows that Tenfold added earlier neither train nor are scored. */
export async function readFiles(
  file: string,
  options: Options,
  note: (message: string) => void,
): Promise<{ dataset: Dataset; files: Files; mentions?: Mention[] }> {
  const { train, dev, test } = await readDatasets(file, options);
  const own = (dataset: Dataset) => {
    const rows = dataset.examples.filter(({ origin }) => origin === USER);
    const added = dataset.examples.length - rows.length;
    if (added > 0) note(`${place(dataset.path)}: left out ${counted(added, 'row')} that Tenfold added earlier.`);
    return rows;
  };
  const report = checkDatasets({ train, dev, test });
  assertUsable(report);
  for (const sentence of train.detected) note(sentence);
  for (const { severity, message } of report.problems) note(`${severity}: ${message}`);
  const files: Files = { train: own(train), dev: dev && own(dev), test: test && own(test) };
  if (files.train.length === 0)
    throw new InputError(`${place(file)}: every row was added by Tenfold; give your own rows`);
  if (options.unlabelled) files.unlabelled = await readUnlabelled(options.unlabelled, options);
  if (options.mentions && !TASKS[train.task].annotations.includes('spans'))
    throw new InputError('--mentions is for entities');
  const types = [...new Set(files.train.flatMap(namesIn))];
  const mentions = options.mentions ? await readMentions(options.mentions, types, options, note) : undefined;

  // Rows that training leaves out give values away too. Those that Tenfold added hold only stand-ins.
  const personal = new PersonalValues([
    ...[train, dev, test].flatMap((dataset) => (dataset ? usersRows(dataset) : [])),
    ...(files.unlabelled ?? []).map((text) => ({ text })),
    ...(mentions ?? []),
  ]);
  return {
    dataset: train,
    files: { ...files, train: files.train.map((row) => personal.marked(row)), personal },
    mentions: mentions && withStandIns(mentions, personal),
  };
}
