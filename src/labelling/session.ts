// People at work on one file: who gets which text, and what becomes of their answers.
import { setTimeout } from 'node:timers/promises';
import { InputError } from '../base/errors.js';
import { labelsIn, type Text } from '../data/example.js';
import { typesIn } from '../inference/tags.js';
import type { AnswerLog } from './answer-log.js';
import { annotationsOf, rowId, type Answer } from './answer.js';
import { checkedAnnotations, type Names } from './checked-answer.js';
import { LearnerProcess, type News } from './learner-process.js';
import type { Pool, Offer } from './active-learner.js';
import type { Holds } from './holds.js';
import type { LabelledFile, LabelledOutput } from './labelled-file.js';
import type { Annotations } from './learners/learner.js';

/** One answer in so many is to a text that was drawn at random. */
export const RANDOM_EVERY = 5;
/** How often it reads the others' answers, and writes the file. */
const ROUND_MS = 2_000;

export interface Person {
  /** Of a browser. */
  seat: string;
  name: string;
}

export interface Question extends Offer {
  /** For a row of the file: what the file says. */
  inFile?: Annotations;
}

type Subject = Text & Annotations & Pick<Answer, 'corrects' | 'random'>;

export interface SessionParts {
  material: Pool;
  /** All the pool's texts that could be asked, of which the material may have a part. */
  poolSize: number;
  log: AnswerLog;
  holds: Holds;
  output: LabelledOutput;
  threads?: number;
}

export class Session {
  /** The file as it was last written, and why the last round failed if it did. */
  written?: LabelledFile;
  trouble?: string;
  private readonly learner: LearnerProcess;
  private readonly subjects = new Map<string, Subject>();
  private readonly inHand = new Map<string, Question>();
  private readonly versions: { told: number; written: number };
  private readonly stopping = new AbortController();
  private readonly rounds: Promise<void>;

  constructor(readonly parts: SessionParts) {
    const { material, log, threads } = parts;
    material.pool.forEach(({ id, ...text }, i) =>
      this.subjects.set(id, i < material.reserved ? { ...text, random: true } : text),
    );
    for (const row of material.rows) this.subjects.set(rowId(row), { ...row, corrects: true });
    this.learner = new LearnerProcess(material, this.answers, threads);
    this.versions = { told: log.version, written: 0 };
    this.rounds = this.keepUp();
  }

  get news(): News {
    return this.learner.news;
  }

  get answers(): Answer[] {
    return [...this.parts.log.answers.values()];
  }

  /** The answers to new texts, with those that the user's file has by now. */
  get allAnswers(): Answer[] {
    return [...this.parts.log.inFiles, ...this.answers.filter(({ corrects }) => !corrects)];
  }

  get names(): Names {
    const { rows, names } = this.parts.material;
    const all = [...rows, ...names, ...this.answers.map((answer) => ({ ...answer, origin: '' }))];
    return { labels: labelsIn(all), types: typesIn(all) };
  }

  /** The rows of the file that look wrong, and that nobody has looked at. */
  get suspects(): Question[] {
    return (this.news.suspects ?? [])
      .map(({ row, suggested }) => {
        const own = this.parts.material.rows[row];
        return { id: rowId(own), text: own.text, tokens: own.tokens, guess: suggested, inFile: annotationsOf(own) };
      })
      .filter(({ id }) => this.isOpen(id));
  }

  get groups(): Offer[][] {
    const open = (this.news.groups ?? []).map((members) => members.filter(({ id }) => this.isOpen(id)));
    return open.filter((members) => members.length > 1);
  }

  /** Whether the learner has nothing more to say until the next answer. */
  get isSettled(): boolean {
    const { read, learnt } = this.news;
    return read === this.parts.material.pool.length && learnt === this.parts.log.answers.size;
  }

  /** The first of `wanted` that is free, or else the text that the person has already, or else the best next one. */
  async ask({ seat }: Person, wanted: readonly string[] = []): Promise<Question | undefined> {
    const listed =
      wanted.length > 0
        ? [...this.suspects, ...(this.news.groups ?? []).flatMap((members) => this.labelledAlike(members))]
        : [];
    const { chosen = [], random = [] } = this.news.advice ?? {};
    const answers = this.allAnswers;
    const isRandomDue = RANDOM_EVERY * (answers.filter((answer) => answer.random).length + 1) <= answers.length + 1;
    const candidates = [
      ...wanted.flatMap((id) => listed.find((question) => question.id === id) ?? []),
      ...[this.inHand.get(seat) ?? []].flat(),
      ...(isRandomDue ? random : []),
      ...chosen,
      ...random,
    ];
    for (const question of candidates) {
      if (!this.isOpen(question.id) || !(await this.parts.holds.take(question.id, seat))) continue;
      this.inHand.set(seat, question);
      return question;
    }
    return undefined;
  }

  /** Keeps the person's text from going to another, for as long as their page is open. */
  async renew({ seat }: Person): Promise<void> {
    const question = this.inHand.get(seat);
    if (question && this.isOpen(question.id)) await this.parts.holds.take(question.id, seat);
  }

  async answer({ seat, name }: Person, id: string, kind: Answer['kind'], given: unknown): Promise<void> {
    const subject = this.subjects.get(id);
    if (!subject) throw new InputError('This text is not among those being labelled. Reload the page.');
    const { text, tokens, corrects, random } = subject;
    const { material, log } = this.parts;
    const annotations = kind === 'labelled' && checkedAnnotations(material.task, given, subject, this.names);
    const at = new Date().toISOString();
    const asked = this.inHand.get(seat);
    const shown = asked?.id === id ? asked.guess : undefined;
    await log.add({ id, kind, text, tokens, ...annotations, shown, corrects, random, by: name, seat, at });
    this.teach();
  }

  /** Takes back the person's latest answer, and asks its text again, with that answer or else the earlier suggestion. */
  async undo({ seat }: Person): Promise<void> {
    const answer = await this.parts.log.undo(seat, (id) => this.subjects.has(id));
    if (!answer) throw new InputError('There is nothing to undo.');
    const { id, text, tokens, kind, shown } = answer;
    const subject = this.subjects.get(id)!;
    const inFile = subject.corrects && annotationsOf(subject);
    const guess = kind === 'labelled' ? { ...shown, ...annotationsOf(answer) } : (shown ?? inFile);
    if (guess) this.inHand.set(seat, { id, text, tokens, guess: { ...inFile, ...guess }, inFile });
    this.teach();
  }

  /** Writes the file a last time. It throws if that fails, although the answers are safe. */
  async close(): Promise<LabelledFile | undefined> {
    this.stopping.abort();
    this.learner.stop();
    await this.rounds;
    // The file can be written from what is known, even if the store is away.
    await this.parts.log.refresh().catch(() => undefined);
    const unanswered = [...this.inHand].filter(([, { id }]) => this.isOpen(id));
    await Promise.allSettled(unanswered.map(([seat, { id }]) => this.parts.holds.release(id, seat)));
    await this.write();
    return this.written;
  }

  /** The texts of a group are alike, so the labels that one of them last got are suggested for the rest. */
  private labelledAlike(members: Offer[]): Offer[] {
    const last = this.answers.findLast(({ id, kind }) => kind === 'labelled' && members.some((each) => each.id === id));
    if (!last) return members;
    const labels = annotationsOf({ label: last.label, labels: last.labels });
    return members.map((member) => ({ ...member, guess: { ...member.guess, ...labels } }));
  }

  private isOpen(id: string): boolean {
    return !this.parts.log.answers.has(id);
  }

  private teach(): void {
    const { version } = this.parts.log;
    if (this.versions.told !== version) this.learner.tell(this.answers);
    this.versions.told = version;
  }

  private async write(): Promise<void> {
    const { log, output } = this.parts;
    const { version } = log;
    if (this.versions.written === version) return;
    this.written = await output.write(this.answers);
    this.versions.written = version;
  }

  private async keepUp(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      const start = performance.now();
      try {
        await this.parts.log.refresh();
        this.teach();
        await this.write();
        this.trouble = undefined;
      } catch (error) {
        this.trouble = (error as Error).message;
      }
      // A large file is written less often, so that the page stays quick.
      const pause = Math.max(ROUND_MS, 10 * (performance.now() - start));
      await setTimeout(Math.min(pause, 30 * ROUND_MS), undefined, { signal }).catch(() => undefined);
    }
  }
}
