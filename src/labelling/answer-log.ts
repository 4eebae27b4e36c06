// The answers of one job, in the store. Each is a record of its own that never changes, so that two people never
// write over each other. Of several about one text, the latest counts.
import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { DamagedRecordError, orDamage } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { stampOf, type Answer } from './answer.js';
import type { Sources } from './pool.js';

export class AnswerLog {
  /** It rises with every change. */
  version = 0;
  /** The keys of records that cannot be read. Their texts are asked again. */
  readonly damaged = new Set<string>();
  private readonly byKey = new Map<string, Answer>();
  /** A listing that began before an undo still has its key. */
  private readonly undone = new Set<string>();
  /** Answers to texts that the user's files have by now. The files have the last word. */
  private readonly overtaken = new Map<string, Answer>();
  /** The stamps of answers whose rows the user has deleted from a result. They count as skipped. */
  private deleted: ReadonlySet<string> = new Set();
  private latest = { version: -1, answers: new Map<string, Answer>() };

  constructor(
    private readonly store: Store,
    readonly id: string,
    private readonly isKnown: Sources['isKnown'],
  ) {}

  /** The answer that counts for each text, oldest first. */
  get answers(): ReadonlyMap<string, Answer> {
    if (this.latest.version !== this.version) {
      const inOrder = this.inOrder().map(([, answer]) => {
        const isDeleted = answer.kind === 'labelled' && this.deleted.has(stampOf(answer));
        return [answer.id, isDeleted ? { ...answer, kind: 'skipped' } : answer] as [string, Answer];
      });
      this.latest = { version: this.version, answers: new Map(inOrder) };
    }
    return this.latest.answers;
  }

  /** The latest answer to each of those texts, oldest first. */
  get inFiles(): Answer[] {
    const inOrder = [...this.overtaken.values()].sort((a, b) => a.at.localeCompare(b.at));
    return [...new Map(inOrder.map((answer) => [answer.id, answer])).values()];
  }

  leaveOut(stamps: ReadonlySet<string>): void {
    this.deleted = stamps;
    if (stamps.size > 0) this.version++;
  }

  /** Takes in what others have answered and undone. */
  async refresh(): Promise<void> {
    const before = [...this.byKey.keys()];
    const listed = new Set((await this.store.list(`answers/${this.id}`)).map(({ key }) => key));
    for (const key of before) if (!listed.has(key)) this.forget(key);
    const isNew = (key: string) => ![this.byKey, this.overtaken, this.damaged].some((keys) => keys.has(key));
    await pMap([...listed].filter(isNew), (key) => this.load(key), READS);
  }

  /** It is in the store when this returns. */
  async add(answer: Answer): Promise<void> {
    const key = `answers/${this.id}/${answer.id}-${randomUUID()}`;
    await this.store.createRef(key, answer);
    this.byKey.set(key, answer);
    this.version++;
  }

  /** Takes back the latest answer of one browser to a text that is on its page, and returns it. */
  async undo(seat: string, isOnPage: (id: string) => boolean): Promise<Answer | undefined> {
    const last = this.inOrder().findLast(([, answer]) => answer.seat === seat && isOnPage(answer.id));
    if (!last) return undefined;
    const [key, answer] = last;
    await this.store.delete(key);
    this.undone.add(key);
    this.forget(key);
    return answer;
  }

  private async load(key: string): Promise<void> {
    const answer = await orDamage(this.store.getRef<Answer>(key));
    if (answer instanceof DamagedRecordError) this.damaged.add(key);
    else if (answer && !answer.corrects && this.isKnown(answer.text)) this.overtaken.set(key, answer);
    else if (answer && !this.undone.has(key)) {
      this.byKey.set(key, answer);
      this.version++;
    }
  }

  private forget(key: string): void {
    if (this.byKey.delete(key)) this.version++;
  }

  private inOrder(): [string, Answer][] {
    const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
    return [...this.byKey].sort(([, a], [, b]) => compare(a.at, b.at) || compare(a.id, b.id));
  }
}
