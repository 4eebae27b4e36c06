// A file as --generator: replies that were pasted from a chat, or rows in any format that Tenfold reads.
import { statSync } from 'node:fs';
import type { FileRow } from '../../augmenters/large-model/replies.js';
import type { TaskName } from '../../data/tasks/task.js';
import { outOfScopeLabels, type ScopeOptions } from '../../evaluation/out-of-scope.js';
import { FORMATS } from '../../formats/codecs/catalogue.js';
import type { ReadOptions } from '../../formats/codecs/format.js';
import { readDataset } from '../../formats/dataset.js';
import { decode } from '../../formats/encoding.js';
import { fileInMemory } from '../../formats/in-memory.js';
import { openSource } from '../../formats/source.js';
import type { Options } from '../options/index.js';

/** The formats that pasted replies cannot be taken for, in a file whose name does not tell. */
const UNLIKE_REPLIES = ['rasa-markdown', 'fasttext', 'conllu', 'conll'];

/** The text of replies, or the rows. */
export async function readGeneratorFile(
  path: string,
  task: TaskName,
  options: ReadOptions & ScopeOptions,
): Promise<string | FileRow[]> {
  if (/\.(md|markdown|txt|text)$/i.test(path)) {
    const { bytes, encoding } = await openSource(path, options.encoding);
    // A source's own text is that of one code block, and replies have many.
    const text = decode(path, bytes, encoding);
    const lines = text.split(/\r?\n/).filter((line) => line.trim());
    if (!FORMATS.some((format) => UNLIKE_REPLIES.includes(format.name) && format.recognise!(lines))) return text;
  }
  const dataset = await readDataset(path, { encoding: options.encoding, task });
  const outOfScope = outOfScopeLabels(dataset.examples, options.outOfScope);
  return dataset.examples.map(({ text, label, labels, spans, tokens }) =>
    label !== undefined && outOfScope.includes(label)
      ? { text, nearMiss: true }
      : { text, label, labels, spans, tokens },
  );
}

export const isGeneratorFile = (generator?: string) =>
  generator !== undefined &&
  Boolean(fileInMemory(generator) ?? statSync(generator, { throwIfNoEntry: false })?.isFile());

/** For a command that would otherwise score on rows of the training file. */
export const refuseUnscoredFile = ({ generator, test }: Options) =>
  isGeneratorFile(generator) &&
  test === undefined &&
  'With a file as --generator this needs --test, because the writer of that file may have seen all of your rows';
