// The result of labelling: the user's file, plus the rows that people have confirmed.
import { writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { groupBy } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import type { Dataset } from '../data/dataset.js';
import { formatOfExtension } from '../data/formats/detect.js';
import type { Content, Row } from '../data/formats/format.js';
import { withValues } from '../data/glossary.js';
import { checkOutputs, writeOutputs, type OutputRules } from '../data/output-file.js';
import { defaultOutput } from '../data/output-path.js';
import { counted } from '../data/problems.js';
import { Source } from '../data/source.js';
import { withoutRows } from '../data/without-rows.js';
import { Admission, checkRowsOutput, writeRows } from '../data/write-rows.js';
import type { LabelOptions } from '../options/labelling.js';
import { correctionsOf, newAnswers, type Answer } from './answer.js';
import type { Sources } from './material.js';
import { contentOf, formatToWrite } from './new-file.js';

export interface LabelledFile {
  path: string;
  /** The new rows in it, and the user's rows that were corrected or taken out. */
  added: number;
  corrected: number;
  /** The file of the texts that were marked off-topic, if there are any. */
  offTopic?: string;
  notes: string[];
}

const WAY_OUT = 'The answers are stored, and -o NAME.jsonl writes them all.';

const stemOf = (path: string) => join(dirname(path), basename(path, extname(path)));

/** A row with a person's answer in place of its own. The answer may be about one sentence of a long row. */
function corrected(row: Row, answer: Answer): Row {
  const { labels = row.labels, spans } = contentOf(answer);
  const shift = row.text.indexOf(answer.text);
  const outside = (row.spans ?? []).filter(({ start, end }) => end <= shift || start >= shift + answer.text.length);
  const moved = spans?.map((span) => ({ ...span, start: span.start + shift, end: span.end + shift }));
  return { ...row, labels, spans: moved ? [...outside, ...moved].sort((a, b) => a.start - b.start) : row.spans };
}

/** Each row of the file that was corrected, with what takes its place. An off-topic one has nothing. */
function replacementsIn({ dataset, rows }: Sources, answers: readonly Answer[]): Map<Row, Row[]> {
  if (!dataset) return new Map();
  const rowOf = new Map(dataset.examples.map(({ id }, i) => [id, dataset.file.rowOf[i]]));
  const byRow = groupBy(correctionsOf(rows, answers), ([position]) => rowOf.get(rows[position].id)!);
  return new Map(
    Array.from(byRow, ([row, entries]) => {
      const own = entries.map(([, answer]) => answer);
      const isGone = own.some(({ kind, text }) => kind === 'off-topic' && text.trim() === row.text.trim());
      const labelled = own.filter(({ kind }) => kind === 'labelled');
      return [row, isGone ? [] : [labelled.reduce(corrected, row)]];
    }),
  );
}

export class LabelledOutput {
  readonly path: string;
  private readonly offTopicPath: string;

  /** With names alone, it is named after `other`. */
  constructor(
    private readonly sources: Sources,
    private readonly options: LabelOptions,
    private rules: OutputRules,
    other: string,
  ) {
    const { dataset } = sources;
    const usual = dataset && defaultOutput(dataset).replace(/\.augmented(?=(\.[^./\\]*)?$)/, '.labelled');
    this.path = options.output ?? usual ?? `${stemOf(other)}.labelled.jsonl`;
    this.offTopicPath = `${stemOf(this.path)}.off-topic.txt`;
  }

  /** Throws unless it may be written. */
  async check(): Promise<void> {
    const format = this.appended?.format ?? (await this.newFormat()).name;
    await checkRowsOutput(this.path, format, this.rules);
    await checkOutputs([{ path: this.offTopicPath }], this.rules);
  }

  /** The user's bytes are kept, but for the corrected rows, which come again with the new ones. */
  async render(answers: readonly Answer[]) {
    const { dataset } = this.sources;
    const replacements = replacementsIn(this.sources, answers);
    const added = newAnswers(answers, 'labelled').map(contentOf);
    const { appended } = this;
    const usable = (dataset?.file.rows ?? []).filter(({ rejected, broken }) => !rejected && !broken);
    const own: Content[] = appended
      ? [...replacements.values()].flat()
      : usable.flatMap((row) => replacements.get(row) ?? row).map((row) => withValues(row, dataset?.synonyms));
    const base = appended && (await this.without(appended, [...replacements.keys()])).file;
    const writer = base?.appender ?? (await this.newFormat()).create([...own, ...added], dataset?.file.blocks);
    const admission = new Admission(writer, base?.sources[0] ?? new Source(this.path));
    const kept = own.flatMap((row) => admission.admit(row) ?? []);
    const fresh = added.flatMap((row) => admission.admit(row) ?? []);
    const notes = admission.notes();
    if (kept.length + fresh.length < own.length + added.length) notes.push(WAY_OUT);
    if (appended && own.length > 0)
      notes.push(
        `${counted(own.length, 'corrected row is', 'corrected rows are')} with the new ones, without other columns.`,
      );
    return {
      output: await writer.write([...kept, ...fresh]),
      added: fresh.length,
      corrected: replacements.size,
      notes,
    };
  }

  async write(answers: readonly Answer[]): Promise<LabelledFile> {
    const { output, ...facts } = await this.render(answers);
    const earlier = [...(this.sources.dataset?.file.added.values() ?? [])];
    await writeRows(this.path, output, earlier.length > 0 ? earlier : undefined, this.rules);
    const lines = answers
      .filter(({ kind }) => kind === 'off-topic')
      .map(({ text }) => `${text.replace(/\s+/g, ' ')}\n`);
    const write = lines.length > 0 ? (draft: string) => writeFile(draft, lines.join('')) : undefined;
    await writeOutputs([{ path: this.offTopicPath, write }], this.rules);
    // --force was leave to replace what was there at the start, and not the user's later edits.
    this.rules = { ...this.rules, force: false };
    return { path: this.path, ...facts, offTopic: write && this.offTopicPath };
  }

  /** The user's file, if the result is that file with rows added. */
  private get appended(): Dataset | undefined {
    const { dataset } = this.sources;
    if (!dataset?.file.appender) return undefined;
    const named = formatOfExtension(this.path);
    const { to } = this.options;
    const isSame = to
      ? to === dataset.format
      : !named || named.name === dataset.format || named === formatOfExtension(dataset.path);
    return isSame ? dataset : undefined;
  }

  private newFormat() {
    return formatToWrite(this.sources.task, this.path, this.options.to);
  }

  private async without(dataset: Dataset, rows: readonly Row[]): Promise<Dataset> {
    try {
      return await withoutRows(dataset, rows, this.options);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`A corrected row cannot be cut safely from this ${dataset.format} file. ${WAY_OUT}`);
    }
  }
}
