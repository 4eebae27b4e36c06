// A Rasa project, or its data folder, with any number of NLU files.
import { join, relative } from 'node:path';
import { counted, errorAt } from '../../base/messages.js';
import { assertCount } from '../../data/limits.js';
import type { Content } from '../../data/row.js';
import { idOf } from '../dataset.js';
import { openSource } from '../source.js';
import { formatNamed } from './catalogue.js';
import { entriesOf } from './folders.js';
import type { Codec, Parsed } from './format.js';

const KINDS = [
  { format: 'rasa-yaml', name: /\.ya?ml$/i, content: /^nlu:\s*(#.*\s*)*[-[]/m },
  { format: 'rasa-markdown', name: /\.md$/i, content: /^## *(intent|synonym|lookup|regex):/m },
  { format: 'rasa-json', name: /\.json$/i, content: /"rasa_nlu_data"/ },
];
const MOST_DEPTH = 4;

/** Like Rasa, it looks only in `data` where there is one, which keeps the rows in `tests` out. */
export async function nluFiles(
  path: string,
  encoding?: string,
  depth = 0,
): Promise<{ file: string; format: string }[]> {
  const { files, folders } = await entriesOf(path);
  if (depth === 0 && folders.includes('data')) return nluFiles(join(path, 'data'), encoding, 1);
  const found = [];
  for (const name of files) {
    const kind = KINDS.find((each) => each.name.test(name) && !name.includes('.augmented.'));
    const file = join(path, name);
    if (kind?.content.test((await openSource(file, encoding)).text)) found.push({ file, format: kind.format });
  }
  for (const name of depth < MOST_DEPTH ? folders : [])
    if (name !== 'tests') found.push(...(await nluFiles(join(path, name), encoding, depth + 1)));
  return found;
}

/** The augmented file is one YAML file with the rows and blocks of all. */
export const rasaProject: Codec = {
  async read(path, context) {
    const files = await nluFiles(path, context.options.encoding);
    assertCount(path, files.length, 'files');
    const readings: Parsed[] = [];
    for (const { file, format } of files) {
      const reading = await (
        await formatNamed(format).load()
      ).read(file, { ...context, problems: context.problems.about(file), isPart: true });
      for (const row of reading.rows) Object.assign(row, { file, id: `${relative(path, file)}:${idOf(row)}` });
      readings.push(reading);
    }
    const rows = readings.flatMap((reading) => reading.rows);
    if (rows.length === 0) throw errorAt(path, undefined, "this folder has no examples in Rasa's formats");
    const blocks = readings.flatMap((reading) => reading.blocks ?? []);
    const writer = (await formatNamed('rasa-yaml').load()).create!(rows, blocks);
    const own = rows
      .filter(({ labels }) => labels?.length)
      .map((row) => ({ ...row, text: row.text.replace(/[\r\n]/g, ' ') }));
    const appender = { ...writer, write: (added: readonly Content[]) => writer.write([...own, ...added]) };
    return { rows, blocks, format: 'rasa-yaml', detected: [`Read ${counted(files.length, 'NLU file')}.`], appender };
  },
};
