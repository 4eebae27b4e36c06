// The result of labelling: the user's file, plus the rows that people have confirmed.
import { writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { groupBy } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { counted } from '../base/messages.js';
import { withValues } from '../data/glossary.js';
import type { Content, Row } from '../data/row.js';
import { formatOfExtension } from '../formats/codecs/detect.js';
import type { Correction } from '../formats/codecs/format.js';
import type { Dataset } from '../formats/dataset.js';
import { checkOutputs, writeOutputs, type OutputRules } from '../formats/output/file.js';
import { defaultOutput } from '../formats/output/path.js';
import { Admission, checkRowsOutput, writeRows } from '../formats/output/write-rows.js';
import { Source } from '../formats/source.js';
import { withBytes, withoutRows } from '../formats/without-rows.js';
import type { LabelOptions } from '../runs/options/labelling.js';
import { correctionsOf, newAnswers, type Answer } from './answer.js';
import type { Sources } from './pool.js';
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
function replacementsIn({ dataset, rows }: Sources, answers: readonly Answer[]): Map<Row, Row | undefined> {
  if (!dataset) return new Map();
  const rowOf = new Map(dataset.examples.map(({ id }, i) => [id, dataset.file.rowOf[i]]));
  const byRow = groupBy(correctionsOf(rows, answers), ([position]) => rowOf.get(rows[position].id)!);
  return new Map(
    Array.from(byRow, ([row, entries]) => {
      const own = entries.map(([, answer]) => answer);
      const isGone = own.some(({ kind, text }) => kind === 'off-topic' && text.trim() === row.text.trim());
      const labelled = own.filter(({ kind }) => kind === 'labelled');
      return [row, isGone ? undefined : labelled.reduce(corrected, row)];
    }),
  );
}

/** The file with the corrections in their rows' places, if its format allows that. */
async function correctedInPlace(dataset: Dataset, corrections: Correction[], options: LabelOptions) {
  const { appender, sources, rows } = dataset.file;
  if (corrections.length === 0 || !appender?.corrects) return undefined;
  const output = await appender.write(corrections);
  const bytes = sources.map(({ path }) => (output instanceof Map ? output.get(basename(path))! : output));
  const byRow = new Map(corrections.map((row) => [row.replaces, row]));
  return withBytes(
    dataset,
    bytes,
    rows.map((row) => byRow.get(row) ?? row),
    options,
  );
}

/** With names alone, the result is named after `other`. */
export function usualResult({ dataset }: Sources, other: string): string {
  if (!dataset) return `${stemOf(other)}.labelled.jsonl`;
  return defaultOutput(dataset).replace(/\.augmented(?=(\.[^./\\]*)?$)/, '.labelled');
}

export class LabelledOutput {
  private readonly offTopicPath: string;

  /** `onWritten` is told which of the answers each file that is written accounts for. */
  constructor(
    private readonly sources: Sources,
    private readonly options: LabelOptions,
    private rules: OutputRules,
    readonly path: string,
    private readonly onWritten?: (answers: Answer[]) => Promise<void>,
  ) {
    this.offTopicPath = `${stemOf(path)}.off-topic.txt`;
  }

  /** Throws unless it may be written. */
  async check(): Promise<void> {
    const format = this.appended?.format ?? (await this.newFormat()).name;
    await checkRowsOutput(this.path, format, this.rules);
    await checkOutputs([{ path: this.offTopicPath }], this.rules);
  }

  async render(answers: readonly Answer[]) {
    const replacements = replacementsIn(this.sources, answers);
    const added = newAnswers(answers, 'labelled');
    const { appended } = this;
    const { writer, admission, own, unwritten } = appended
      ? await this.ownFile(appended, replacements)
      : await this.newFile(replacements, added.map(contentOf));
    const admitted = added.map((answer) => admission.admit(contentOf(answer)));
    const fresh = admitted.filter((row) => row !== undefined);
    const notes = admission.notes();
    if (unwritten > 0 || fresh.length < added.length) notes.push(WAY_OUT);
    if (appended && own.length > 0)
      notes.push(`${counted(own.length, 'corrected row is', 'corrected rows are')} with the new ones.`);
    return {
      output: await writer.write([...own, ...fresh]),
      leftOut: new Set(added.filter((_, i) => !admitted[i])),
      added: fresh.length,
      corrected: replacements.size - (appended ? unwritten : 0),
      notes,
    };
  }

  async write(answers: readonly Answer[]): Promise<LabelledFile> {
    const { output, leftOut, ...facts } = await this.render(answers);
    const earlier = [...(this.sources.dataset?.file.added.values() ?? [])];
    await writeRows(this.path, output, earlier.length > 0 ? earlier : undefined, this.rules);
    await this.onWritten?.(answers.filter((answer) => !leftOut.has(answer)));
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

  /** The user's bytes, but for the corrections. A row whose correction the file cannot hold stays as it is. */
  private async ownFile(dataset: Dataset, replacements: ReadonlyMap<Row, Row | undefined>) {
    const { rows, appender, sources } = dataset.file;
    const admission = new Admission(appender!, sources[0]);
    const offTopic = new Set([...replacements.keys()].filter((row) => !replacements.get(row)));
    const corrections = [...replacements].flatMap(([replaces, row]) => {
      const admitted = row && admission.admit(row);
      return admitted ? { ...admitted, replaces } : [];
    });
    const inPlace = await correctedInPlace(dataset, corrections, this.options);
    const moved = inPlace ? [] : corrections;
    const cut = (inPlace ?? dataset).file.rows.filter((_, i) => offTopic.has(rows[i]));
    const { file } = await this.without(inPlace ?? dataset, [...cut, ...moved.map(({ replaces }) => replaces)]);
    const own = moved.map(({ replaces, ...row }): Content => row);
    return {
      writer: file.appender!,
      admission,
      own,
      unwritten: replacements.size - offTopic.size - corrections.length,
    };
  }

  private async newFile(replacements: ReadonlyMap<Row, Row | undefined>, added: readonly Content[]) {
    const { dataset } = this.sources;
    const rows = (dataset?.file.rows ?? []).flatMap((row) =>
      replacements.has(row) ? (replacements.get(row) ?? []) : row,
    );
    const writer = (await this.newFormat()).create([...rows, ...added], dataset?.file.blocks);
    const admission = new Admission(writer, new Source(this.path));
    const whole = admission.whole(rows);
    const own = whole.flatMap((row) => admission.admit(withValues(row, dataset?.synonyms)) ?? []);
    return { writer, admission, own, unwritten: whole.length - own.length };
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
