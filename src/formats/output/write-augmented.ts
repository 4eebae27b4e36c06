import { unmarkedNameTest } from '../../data/unmarked-names.js';
import { errorAt } from '../../base/messages.js';
import { textKey, type Example } from '../../data/example.js';
import { synonymsOf, withValues } from '../../data/glossary.js';
import { hasLabels, hasSpans, type Content } from '../../data/row.js';
import { PersonalValues } from '../../privacy/personal-values.js';
import { formatNamed } from '../codecs/catalogue.js';
import { formatOfExtension } from '../codecs/detect.js';
import type { Writer } from '../codecs/format.js';
import type { Dataset } from '../dataset.js';
import { EntityMarkup } from '../entity-markup.js';
import { contentKey, provenancePathOf, type AddedRow } from '../provenance.js';
import { Source } from '../source.js';
import type { OutputRules } from './file.js';
import { defaultOutput, withInput } from './path.js';
import { Admission, checkRowsOutput, writeRows } from './write-rows.js';

export interface Written {
  path: string;
  provenancePath: string;
  /** The number of added rows in the file. */
  written: number;
  notes: string[];
}

/** Where the augmented file will go. Call it before any compute: it throws if the place is unsafe or unwritable. */
export async function planOutput(
  dataset: Dataset,
  out = defaultOutput(dataset),
  rules: OutputRules = {},
): Promise<string> {
  await checkRowsOutput(out, dataset.format, withInput(dataset, rules));
  const format = dataset.file.appender ? dataset.format : 'jsonl';
  const named = formatOfExtension(out);
  const sameName = dataset.file.appender && named === formatOfExtension(dataset.path);
  if (named && !sameName && !formatNamed(format).extensions.some((extension) => named.extensions.includes(extension))) {
    const advice = `choose a name such as ${defaultOutput(dataset)}, then use tenfold convert`;
    throw errorAt(out, undefined, `the augmented file is written as ${format}, not ${named.name}; ${advice}`);
  }
  return out;
}

/** Gives a new example what its file has besides: entities beside an intent, or an intent beside entities. */
function completer({ examples, file: { rows, rowOf } }: Dataset): (example: Example) => Content | string {
  const hasRoles = rows.some(({ spans }) => spans?.some(({ role, group }) => role ?? group));
  const markup =
    hasRoles || (hasLabels(rows) && hasSpans(rows)) ? new EntityMarkup(rows.filter((row) => !row.rejected)) : undefined;
  const hasUnmarkedName = markup && unmarkedNameTest(rows.map((row) => ({ ...row, label: row.labels?.[0] })));
  const values = synonymsOf(rows, []);
  const labelsById = new Map(examples.map(({ id }, i) => [id, rowOf[i].labels]));
  const unclear = "your rows do not settle an entity's role in it";

  return ({ text, label, spans, tokens, source = '', ...example }) => {
    const labels = example.labels ?? (label === undefined ? labelsById.get(source) : [label]);
    const [intent] = labels ?? [];
    if (!spans) {
      const marked = markup ? markup.mark(text, intent) : [];
      if (!marked) return unclear;
      return hasUnmarkedName?.({ text, label: intent, spans: marked })
        ? 'it has a name that your rows do not mark'
        : { text, labels, spans: marked };
    }
    // An augmenter may have changed the mention that a value stood for.
    const bare = spans.map(({ value, ...span }) => span);
    const detailed = markup ? bare.flatMap((span) => markup.detail(text, intent, span) ?? []) : bare;
    return detailed.length === spans.length ? withValues({ text, labels, spans: detailed, tokens }, values) : unclear;
  };
}

/** For a file that cannot be added to: its rows as JSON Lines, then the new ones. */
async function jsonLinesWriter({ file, synonyms }: Dataset): Promise<Writer> {
  const { jsonLines } = await import('../codecs/json.js');
  const own = file.rows.filter((row) => !row.rejected && !row.broken);
  const writer = jsonLines.create!(own);
  return { ...writer, write: (rows) => writer.write([...own, ...rows].map((row) => withValues(row, synonyms))) };
}

/** The user's bytes plus the added rows, and the origin, source and score of each added row. */
export async function augmentedFile(dataset: Dataset, added: Example[]) {
  const { rows, appender, sources } = dataset.file;
  const writer = appender ?? (await jsonLinesWriter(dataset));
  const admission = new Admission(writer, appender ? sources[0] : new Source(''));
  if (!appender) admission.whole(rows);
  const complete = completer(dataset);
  const present = new Set(rows.map(({ text }) => contentKey(text)));
  const earlier = [...dataset.file.added].filter(([key]) => present.has(key));
  const provenance: AddedRow[] = earlier.map(([, row]) => row);
  const own = earlier.length > 0 ? rows.filter(({ text }) => !dataset.file.added.has(contentKey(text))) : rows;
  const personal = new PersonalValues(own);
  const texts = new Set(rows.map(({ text }) => textKey(text)));

  const prepare = (example: Example): Content | string => {
    if (present.has(contentKey(example.text)) || texts.has(textKey(example.text)))
      return 'the file has that text already';
    if (personal.occurrences(example.text).length > 0) return 'it repeats personal data';
    return complete(example);
  };
  const written = added.flatMap((example) => {
    const prepared = prepare(example);
    const row = typeof prepared === 'string' ? admission.leaveOut(prepared) : admission.admit(prepared);
    if (!row) return [];
    present.add(contentKey(row.text));
    texts.add(textKey(row.text));
    provenance.push({ ...example, text: row.text });
    return row;
  });

  const notes = admission.notes();
  if (!appender) notes.unshift(`Tenfold only reads this kind of ${dataset.format} data, so the output is JSON Lines.`);
  return { output: await writer.write(written), provenance, written: written.length, notes };
}

export async function writeAugmented(
  dataset: Dataset,
  added: Example[],
  out: string,
  rules: OutputRules = {},
): Promise<Written> {
  await planOutput(dataset, out, rules);
  const { output, provenance, written, notes } = await augmentedFile(dataset, added);
  await writeRows(out, output, provenance, withInput(dataset, rules));
  return { path: out, provenancePath: provenancePathOf(out), written, notes };
}
