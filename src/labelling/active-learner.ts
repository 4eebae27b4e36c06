// The computing side of labelling: it reads the pool, learns from the answers, and says what to ask next.
import { clamp } from '../base/collections.js';
import type { Progress } from '../base/job.js';
import { namesIn, type Example, type Text } from '../data/example.js';
import type { TaskName } from '../data/tasks/task.js';
import { contentKey } from '../formats/provenance.js';
import { correctionsOf, exampleOf, newAnswers, type Answer } from './answer.js';
import { choose } from './choose.js';
import { TextEncoder, type Encoded, type EncoderChoice, type Taught } from './encoded.js';
import { findGroups } from './groups.js';
import { learnerFor } from './learners/index.js';
import type { Fitted, Guess, Learner } from './learners/learner.js';
import { estimate, shareChanged, TREND, type Trend } from './progress.js';
import { auditRows } from './suspects.js';

/** The unlabelled texts that a trend is measured on. */
const TREND_TEXTS = 500;

export interface PoolText extends Text {
  id: string;
}

/** All that it starts from. It is plain data, so that it can go to another process. */
export interface Pool {
  task: TaskName;
  encoders: EncoderChoice[];
  /** The user's rows, and those that stand for the labels' names. */
  rows: Example[];
  names: Example[];
  /** Rows that only measure. */
  dev: Example[];
  /** The answers that are rows of the file by now, oldest first. They count as they did before. */
  earlier?: Answer[];
  /** Texts like these are not worth offering. */
  offTopic?: Text[];
  /** In random order. */
  pool: PoolText[];
  /** So many at the pool's start are never chosen for being hard, and so stay a fair sample. */
  reserved: number;
}

export interface Offer extends PoolText {
  guess: Guess;
}

export interface Advice {
  /** The best first. */
  chosen: Offer[];
  /** The next of the reserved texts. */
  random: Offer[];
  estimate: Awaited<ReturnType<typeof estimate>>;
}

/** What the answers so far come to. */
export interface Fit {
  /** Oldest first. The last `added` of them are answers. */
  taught: Taught[];
  added: number;
  held: Taught[];
  offTopic: Encoded[];
  skipped: Encoded[];
  answered: Set<string>;
  model: Fitted;
}

export class ActiveLearner {
  private readonly learner: Learner;
  private readonly pool: (PoolText & Encoded)[] = [];
  /** By text and tokens. */
  private readonly encoded = new Map<string, Encoded>();

  constructor(
    private readonly material: Pool,
    private readonly encoder = new TextEncoder(material.encoders, learnerFor(material.task).readsWords),
  ) {
    this.learner = learnerFor(material.task);
  }

  /** How many of the pool's texts it has read. */
  get read(): number {
    return this.pool.length;
  }

  async readPool(count = Infinity, progress?: Progress): Promise<void> {
    const texts = this.material.pool.slice(this.read, this.read + count);
    for (const text of await this.encoder.encode(texts, progress)) this.pool.push(text);
  }

  /** Each text is read once, whatever labels it is given later. */
  private async encode<T extends Text>(texts: readonly T[], progress?: Progress): Promise<(T & Encoded)[]> {
    const keyOf = ({ text, tokens }: Text) => JSON.stringify([text, tokens]);
    const unread = texts.filter((each) => !this.encoded.has(keyOf(each))).map(({ text, tokens }) => ({ text, tokens }));
    for (const each of await this.encoder.encode(unread, progress)) this.encoded.set(keyOf(each), each);
    return texts.map((each) => ({ ...this.encoded.get(keyOf(each))!, ...each }));
  }

  /** `answers` are oldest first. Those to random texts are held out, unless one is all that a new class has. */
  async learn(answers: readonly Answer[]): Promise<Fit> {
    const { rows, names, dev, offTopic = [], earlier = [] } = this.material;
    const corrections = correctionsOf(rows, answers);
    const corrected = rows.flatMap((row, i) => {
      const correction = corrections.get(i);
      return correction?.kind === 'off-topic' ? [] : correction ? exampleOf(correction) : row;
    });
    const inFile = new Map(corrected.map((row) => [contentKey(row.text), row]));
    const labelled = [
      ...earlier.map(({ text, random }) => ({ row: inFile.get(contentKey(text)), random })),
      ...newAnswers(answers, 'labelled').map((answer) => ({ row: exampleOf(answer), random: answer.random })),
    ];
    const rowsOf = (isRandom: boolean) =>
      labelled.flatMap(({ row, random = false }) => (random === isRandom && row) || []);
    const answered = new Set(labelled.map(({ row }) => row));
    const own = corrected.filter((row) => !answered.has(row));
    const added = rowsOf(false);
    const known = new Set([...names, ...own, ...added].flatMap(namesIn));
    const held = [...dev];
    for (const row of rowsOf(true)) {
      const isNew = namesIn(row).some((name) => !known.has(name));
      (isNew ? own : held).push(row);
      for (const name of namesIn(row)) known.add(name);
    }
    const taught = await this.encode([...names, ...own, ...added]);
    return {
      taught,
      added: added.length,
      held: await this.encode(held),
      offTopic: await this.encode([...offTopic, ...answers.filter(({ kind }) => kind === 'off-topic')]),
      skipped: await this.encode(newAnswers(answers, 'skipped')),
      answered: new Set(answers.map(({ id }) => id)),
      model: await this.learner.fit(taught),
    };
  }

  /** From the part of the pool that it has read. */
  async advise(fit: Fit, count: number): Promise<Advice> {
    const { task, reserved } = this.material;
    const { model, taught, offTopic, skipped } = fit;
    const open = this.unanswered(fit, reserved);
    const chosen = await choose(open, await model.doubt(open), { labelled: taught, offTopic, skipped }, count);
    return {
      chosen: await offers(model, chosen),
      random: await offers(model, this.unanswered(fit, 0, reserved).slice(0, count)),
      estimate: await estimate(task, model, fit.held),
    };
  }

  /** Possible new classes, each as some of its texts. */
  async groups(fit: Fit): Promise<Offer[][]> {
    const open = this.unanswered(fit, this.material.reserved);
    const groups = await findGroups(open, fit.taught, fit.offTopic);
    return Promise.all(groups.map((members) => offers(fit.model, members)));
  }

  async trend(fit: Fit): Promise<Trend | undefined> {
    const labels = clamp(Math.floor(fit.added / 2), TREND.least, TREND.most);
    const sample = this.unanswered(fit).slice(0, TREND_TEXTS);
    if (fit.added < labels || sample.length === 0) return undefined;
    const before = await this.learner.fit(fit.taught.slice(0, -labels));
    return { labels, changed: await shareChanged({ before, after: fit.model }, sample) };
  }

  /** Of the file's rows as they were read. */
  async audit(count?: number, progress?: Progress) {
    const { task, rows, names } = this.material;
    return auditRows(task, await this.encode(rows, progress), await this.encode(names), count);
  }

  release(): Promise<void> {
    return this.encoder.release();
  }

  private unanswered({ answered }: Fit, from = 0, to = Infinity) {
    return this.pool.slice(from, to).filter(({ id }) => !answered.has(id));
  }
}

async function offers(model: Fitted, texts: readonly (PoolText & Encoded)[]): Promise<Offer[]> {
  const guesses = await model.guess(texts);
  return texts.map(({ id, text, tokens }, i) => ({ id, text, tokens, guess: guesses[i] }));
}
