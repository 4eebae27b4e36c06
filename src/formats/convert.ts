import { InputError } from '../base/errors.js';
import { counted, errorAt, place } from '../base/messages.js';
import { withValues } from '../data/glossary.js';
import { hasLabels, hasSpans, type Content } from '../data/row.js';
import { formatNamed, FORMATS } from './codecs/catalogue.js';
import { formatOfExtension } from './codecs/detect.js';
import type { Dataset } from './dataset.js';
import type { OutputRules } from './output/file.js';
import { withInput } from './output/path.js';
import { Admission, checkRowsOutput, writeRows } from './output/write-rows.js';
import { Source } from './source.js';

export interface Converted {
  path: string;
  format: string;
  read: number;
  written: number;
  notes: string[];
}

/** Writes a data set's texts, labels and spans in another format: `to`, or else the one that `out` is named for. */
export async function convertDataset(
  dataset: Dataset,
  out: string,
  to?: string,
  rules: OutputRules = {},
): Promise<Converted> {
  const named = to ?? formatOfExtension(out)?.name;
  // Plain JSON has no place for synonyms and lookup tables.
  const format = named && formatNamed(!to && named === 'json' && dataset.file.blocks?.length ? 'rasa-json' : named);
  if (!format) {
    throw errorAt(
      out,
      undefined,
      `the name shows no format; choose one with --to: ${FORMATS.map(({ name }) => name).join(', ')}`,
    );
  }
  const codec = await format.load();
  if (!codec.create) throw errorAt(out, undefined, `${format.name} cannot be written; use JSON Lines (.jsonl) instead`);
  const { rows, added, blocks = [] } = dataset.file;
  const keepsLabels = format.holds.includes('labels');
  const keepsSpans = format.holds.includes('spans');
  if (!(keepsLabels && hasLabels(rows)) && !(keepsSpans && hasSpans(rows))) {
    const needed = format.holds.map((part) => ({ labels: 'labels', spans: 'entities' })[part]).join(' or ');
    throw errorAt(out, undefined, `${format.name} holds ${needed}, and ${place(dataset.path)} has none`);
  }
  await checkRowsOutput(out, format.name, withInput(dataset, rules));

  const contents = rows.map((row): Content => {
    const text = keepsSpans && row.spans ? row.text : row.text.trim();
    return {
      text,
      ...(keepsLabels && { labels: row.labels }),
      ...(keepsSpans && { spans: row.spans, tokens: row.tokens }),
    };
  });
  const writer = codec.create(contents, blocks);
  const valued = (row: Content) => (writer.keepsBlocks ? row : withValues(row, dataset.synonyms));
  const admission = new Admission(writer, new Source(out));
  const written = rows.flatMap(({ rejected, broken }, i) => {
    if (rejected) return admission.leaveOut('the annotation was rejected or is missing') ?? [];
    return (broken && keepsSpans ? admission.leaveOut('a span is broken') : admission.admit(valued(contents[i]))) ?? [];
  });
  const notes = admission.notes();
  if (written.length === 0)
    throw new InputError([`${place(out)}: no row can be written as ${format.name}.`, ...notes].join(' '));
  if (!keepsLabels && hasLabels(rows)) notes.push(`The labels are left out, since ${format.name} holds only entities.`);
  if (!keepsSpans && hasSpans(rows)) notes.push(`The entities are left out, since ${format.name} holds only labels.`);
  if (blocks.length > 0 && !writer.keepsBlocks) {
    const lists = `${counted(blocks.length, 'list')} of synonyms, lookups or regexes`;
    notes.push(`Left out ${lists}, which only Rasa's formats hold.`);
  }

  const provenance = added.size > 0 ? [...added.values()] : undefined;
  await writeRows(out, await writer.write(written), provenance, withInput(dataset, rules));
  return { path: out, format: format.name, read: rows.length, written: written.length, notes };
}
