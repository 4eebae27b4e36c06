// Labelling, and finding the labels that are wrong. Nothing here needs Temporal.
import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import type { Progress } from '../base/job.js';
import { counted, errorAt, place } from '../base/messages.js';
import { readSettings, type Settings } from '../base/settings.js';
import type { Span } from '../data/example.js';
import { readDataset } from '../formats/dataset.js';
import type { OutputRules } from '../formats/output/file.js';
import { inputsOf } from '../formats/output/path.js';
import { checkRowsOutput } from '../formats/output/write-rows.js';
import { readTextList } from '../formats/texts.js';
import { ActiveLearner } from '../labelling/active-learner.js';
import { AnswerLog } from '../labelling/answer-log.js';
import { annotationKey, annotationsOf, textId, type Answer } from '../labelling/answer.js';
import { deletedAnswers, recordWritten } from '../labelling/deleted-rows.js';
import { Holds } from '../labelling/holds.js';
import { findJob } from '../labelling/jobs.js';
import { LabelledOutput, type LabelledFile } from '../labelling/labelled-file.js';
import type { Annotations } from '../labelling/learners/learner.js';
import { formatToWrite } from '../labelling/new-file.js';
import { drawnFrom, drawnNote, encodersFor, poolOf, readPool, readSources } from '../labelling/pool.js';
import { Session } from '../labelling/session.js';
import { writeSuggestions } from '../labelling/suggestions-file.js';
import type { AlikeClasses } from '../labelling/suspects.js';
import { engine } from '../nn/engine.js';
import { releasing } from '../nn/program.js';
import { parseOptions } from '../runs/options/index.js';
import { LABEL_OPTIONS, type LabelOptions } from '../runs/options/labelling.js';
import { servicesFor } from '../runs/services.js';
import { READS } from '../store/store.js';
import { downloadProgress, type Observer } from './events.js';
import { prepareHome } from './home.js';

export type LabellingOptions = LabelOptions & { settings?: Settings };

/** A class, a row's labels, or its mentions. Of a row with a class and mentions, it is the class. */
export type Said = string | string[] | Span[];

export interface Suspect {
  id: string;
  text: string;
  label: Said;
  suggested: Said;
  /** How likely the row is to be wrong, from 0 to 1. */
  score: number;
  /** Where the task has mentions. */
  spans?: Span[];
  suggestedSpans?: Span[];
}

export interface NextTexts {
  path: string;
  texts: { text: string; suggested: Said; suggestedSpans?: Span[] }[];
  /** Examples of each possible new class. */
  groups: string[][];
  notes: string[];
}

const saidIn = ({ label, labels, spans = [] }: Annotations): Said => label ?? labels ?? spans;

function reporting({ progress, signal }: Observer, title: string): Progress {
  return (done, total) => {
    signal?.throwIfAborted();
    progress?.({ title, fraction: done / total });
  };
}

async function opened(file: string | undefined, given: LabellingOptions, observer: Observer) {
  const { settings = readSettings(process.env), ...rest } = given;
  const options = parseOptions(LABEL_OPTIONS, rest);
  if (file === undefined && options.labelNames === undefined)
    throw new InputError('Give a file of labelled rows, or the names of the classes with --label-names.');
  engine.threads = settings.threads ?? engine.threads;
  const note = (message: string) => observer.note?.(message);
  const services = servicesFor(settings);
  const sources = await readSources(file, options, note);
  const inputs = [...inputsOf(sources.dataset, options), ...inputsOf(undefined, { dev: options.answers })];
  const rules: OutputRules = { inputs, force: options.force, cache: settings.cache };
  const encoders = (texts: readonly { text: string }[]) =>
    encodersFor(services, sources.task, texts, options.encoder, downloadProgress(observer));

  /** `ids` are those of the texts at hand. With `writes`, it first makes sure that the result can be written. */
  async function openJob(ids: Iterable<string>, writes: boolean) {
    const { store } = services;
    const job = await findJob(store, sources, {
      ...options,
      output: writes ? options.output : undefined,
      home: settings.home,
      ids: new Set(ids),
    });
    const log = new AnswerLog(store, job.id, sources.isKnown);
    const output = new LabelledOutput(sources, options, rules, job.result, (answers) =>
      recordWritten(store, job, [...log.inFiles, ...answers]),
    );
    if (writes) await output.check();
    await prepareHome(settings);
    await job.register();
    await log.refresh();
    if (log.damaged.size > 0) note(`warning: left out ${counted(log.damaged.size, 'damaged answer')} in the store.`);
    const deleted = await deletedAnswers(store, job, [...log.inFiles, ...log.answers.values()], sources, options);
    if (deleted.size > 0) note(`Left out ${counted(deleted.size, 'row')} that you deleted from the result.`);
    log.leaveOut(deleted);
    return { job, log, output };
  }

  async function openPool(writes: boolean) {
    const { unlabelled } = options;
    if (unlabelled === undefined) throw new InputError('Give the texts to choose from with --unlabelled FILE.');
    const whole = await readPool(services, unlabelled, sources, options);
    const { job, log, output } = await openJob(
      whole.map(({ id }) => id),
      writes,
    );
    const pool = drawnFrom(sources.task, whole, new Set(log.answers.keys()));
    if (pool.length < whole.length) note(drawnNote(unlabelled, pool.length, whole.length));
    const material = { ...poolOf(sources, await encoders(pool), pool), earlier: log.inFiles };
    return { job, log, output, material, poolSize: whole.length };
  }
  return { options, services, sources, rules, note, encoders, openJob, openPool };
}

/** The rows whose labels look wrong, the likeliest first: `count` of them, or all that are worth a look. */
export async function findSuspects(
  file: string,
  { count, ...options }: LabellingOptions & { count?: number } = {},
  observer: Observer = {},
): Promise<{ suspects: Suspect[]; alike: AlikeClasses[] }> {
  const { sources, encoders } = await opened(file, options, observer);
  const learner = new ActiveLearner(poolOf(sources, await encoders(sources.rows)));
  const found = await releasing(learner, () => learner.audit(count, reporting(observer, 'reading the rows')));
  const suspects = found.suspects.map(({ row, suggested, score }): Suspect => {
    const { id, text, ...own } = sources.rows[row];
    const mentions = own.spans && { spans: own.spans, suggestedSpans: suggested.spans };
    return { id, text, label: saidIn(own), suggested: saidIn(suggested), score, ...mentions };
  });
  return { suspects, alike: found.alike };
}

/** Writes the `next` texts that are most worth labelling to `output`, with suggested labels. */
export async function suggestTexts(
  file: string | undefined,
  given: LabellingOptions,
  observer: Observer = {},
): Promise<NextTexts> {
  const { options, sources, rules, openPool } = await opened(file, given, observer);
  const { next, output: path } = options;
  if (next === undefined || path === undefined) throw new InputError('--next N needs -o FILE to write the texts to.');
  const format = await formatToWrite(sources.task, path, options.to);
  await checkRowsOutput(path, format.name, rules);
  const { job, log, material } = await openPool(false);
  const learner = new ActiveLearner(material);
  return releasing(learner, async () => {
    await learner.readPool(Infinity, reporting(observer, 'reading the texts'));
    const fit = await learner.learn([...log.answers.values()]);
    const { chosen, random } = await learner.advise(fit, next);
    const offers = [...chosen, ...random].slice(0, next);
    if (offers.length === 0) throw errorAt(options.unlabelled!, undefined, 'every text has an answer already');
    const { written, notes } = await writeSuggestions(offers, path, format, rules);
    await job.register(written.map(({ id }) => id));
    const texts = written.map(({ text, guess }) => ({ text, suggested: saidIn(guess), suggestedSpans: guess.spans }));
    const groups = (await learner.groups(fit)).map((members) => members.map(({ text }) => text));
    return { path, texts, groups, notes };
  });
}

/** Stores the rows of `answers`, a file that a person has checked, as that person's answers, and writes the result. */
export async function takeAnswers(
  file: string | undefined,
  given: LabellingOptions & { answers: string },
  observer: Observer = {},
): Promise<LabelledFile> {
  const { services, sources, note, openJob } = await opened(file, given, observer);
  const checked = await readDataset(given.answers, { task: sources.task }, sources.dataset?.file.labels);
  for (const { severity, kind, message } of checked.problems) if (kind !== 'added-row') note(`${severity}: ${message}`);
  if (checked.examples.length === 0) throw errorAt(given.answers, undefined, 'no row has an answer');
  const reading = { ...given, knownColumns: sources.dataset?.textColumns };
  const pool = given.unlabelled === undefined ? [] : await readTextList(given.unlabelled, reading);
  const texts = [...pool, ...checked.examples.map(({ text }) => text)];
  const { log, output } = await openJob(texts.map(textId), true);
  const rows = checked.examples.filter(({ text }) => !sources.isKnown(text));
  if (rows.length < checked.examples.length)
    note(
      `${place(given.answers)}: left out ${counted(checked.examples.length - rows.length, 'row')} that your files have.`,
    );
  const stamp = { kind: 'labelled' as const, by: services.settings.user ?? 'unknown', at: new Date().toISOString() };
  const all = rows.map((row): Answer => ({
    id: textId(row.text),
    text: row.text,
    tokens: row.tokens,
    ...annotationsOf(row),
    ...stamp,
  }));
  const isNews = (answer: Answer) => annotationKey(log.answers.get(answer.id) ?? {}) !== annotationKey(answer);
  await pMap(
    [...new Map(all.map((answer) => [answer.id, answer])).values()].filter(isNews),
    (answer) => log.add(answer),
    READS,
  );
  return output.write([...log.answers.values()]);
}

/** What the page works on. The caller closes it. */
export async function openSession(file: string | undefined, given: LabellingOptions, observer: Observer = {}) {
  const { services, openPool } = await opened(file, given, observer);
  const { store, settings } = services;
  const { log, output, material, poolSize } = await openPool(true);
  await store.assertAtomic();
  const holds = new Holds(store, log.id);
  await holds.tidy();
  return new Session({ material, poolSize, log, holds, output, threads: settings.threads });
}
