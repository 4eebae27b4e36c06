// A folder for each class with a file for each text, or a file for each class with a text on each line.
import { readdir } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { errorAt, listed } from '../../base/messages.js';
import { assertCount } from '../../data/limits.js';
import type { Row } from '../../data/row.js';
import { fromDisk } from '../source.js';
import { SPLIT_NAME } from './column-names.js';
import type { Codec } from './format.js';

const TEXT_FILE = /^[^.]+$|\.(txt|text|md|eml|\d+)$/i;
/** What archivers, file managers and authors leave beside the data. */
const CLUTTER = /^(\.|__MACOSX$|node_modules$|Thumbs\.db$|desktop\.ini$|(readme|licen[cs]e)(\.|$))/i;

/** The names of a folder's files and of its folders, sorted. */
export async function entriesOf(path: string): Promise<{ files: string[]; folders: string[] }> {
  const entries = (await fromDisk(path, readdir(path, { withFileTypes: true }))).filter(
    ({ name }) => !CLUTTER.test(name),
  );
  const names = (isFolder: boolean) =>
    entries
      .filter((entry) => entry.isDirectory() === isFolder)
      .map(({ name }) => name)
      .sort(new Intl.Collator('en', { numeric: true }).compare);
  return { files: names(false), folders: names(true) };
}

export const folders: Codec = {
  async read(path, { open, problems }) {
    const top = await entriesOf(path);
    const byFolder = top.folders.length > 0;
    const classes = byFolder ? top.folders : top.files.filter((name) => /\.txt$/i.test(name));
    const labelOf = (name: string) => (byFolder ? name : basename(name, extname(name)));
    const isNumbered = !byFolder && classes.some((name) => /\d\.txt$/i.test(name));
    if (classes.length < 2 || isNumbered || classes.some((name) => SPLIT_NAME.test(labelOf(name)))) {
      const holds = listed([...top.folders, ...top.files], 5) || 'nothing';
      throw errorAt(
        path,
        undefined,
        `this folder holds ${holds}, and no folder for each class; name a file or folder inside it`,
      );
    }
    const files: { label: string; name: string }[] = [];
    for (const name of classes) {
      const inner = byFolder ? await entriesOf(join(path, name)) : { files: [''], folders: [] };
      const isText = (file: string) => !byFolder || TEXT_FILE.test(file);
      for (const other of [...inner.folders, ...inner.files.filter((file) => !isText(file))])
        problems.add(
          'warning',
          'skipped-file',
          { file: join(path, name, other) },
          () => 'this is no text file, so it is not read',
        );
      for (const file of inner.files.filter(isText))
        assertCount(path, files.push({ label: labelOf(name), name: byFolder ? `${name}/${file}` : name }), 'files');
    }
    if (files.length === 0)
      throw errorAt(path, undefined, 'its folders hold no text files; name a file or folder inside it');
    const rows: Row[] = [];
    for (const { label, name } of files) {
      const source = await open(join(path, name));
      (byFolder ? [source.whole] : source.rowLines()).forEach((text, i) => {
        if (byFolder || text.trim())
          rows.push({
            line: i + 1,
            id: byFolder ? name : `${name}:${i + 1}`,
            file: source.path,
            text: text.trim(),
            labels: [label],
          });
      });
    }
    const detected = [
      byFolder ? 'Each folder is a class, and each file a text.' : 'Each file is a class, and each line a text.',
    ];
    return { rows, detected, listsLabels: true, fileNames: files.map(({ name }) => name) };
  },
};
