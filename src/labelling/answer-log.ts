// The answers about one file, in the store. Each is a record of its own that never changes, so that two people never
// write over each other. Of several about one text, the latest counts.
import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { hashOf } from '../base/hash.js';
import { DamagedRecordError, orDamage } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { rowId, type Answer } from './answer.js';
import type { Sources } from './material.js';

/** A file is known by so many of its rows. */
const MARKS = 200;

interface LabellingRecord {
  task: string;
  marks: string[];
}

/**
 * The id that a file's answers are kept under. It outlasts edits, a new name and another machine, as it is that of any
 * earlier file of the task that more than half of whose rows this one has.
 */
export async function findLabelling(store: Store, { task, rows, names }: Sources) {
  const own = new Set((rows.length > 0 ? rows : names).map(rowId));
  const record: LabellingRecord = { task, marks: [...own].sort().slice(0, MARKS) };
  let best = { id: hashOf(record).slice(0, 12), share: 0.5 };
  for (const { key } of await store.list('labelling')) {
    const other = await store.getRef<LabellingRecord>(key);
    const share = other?.task === task ? other.marks.filter((mark) => own.has(mark)).length / other.marks.length : 0;
    if (share > best.share) best = { id: key.split('/')[1], share };
  }
  return { id: best.id, register: () => store.createRef(`labelling/${best.id}`, record) };
}

export class AnswerLog {
  /** It rises with every change. */
  version = 0;
  /** The keys of records that cannot be read. Their texts are asked again. */
  readonly damaged = new Set<string>();
  private readonly byKey = new Map<string, Answer>();
  /** A listing that began before an undo still has its key. */
  private readonly undone = new Set<string>();
  /** Answers to texts that the user's files have by now. The files have the last word. */
  private readonly overtaken = new Set<string>();
  private latest = { version: -1, answers: new Map<string, Answer>() };

  constructor(
    private readonly store: Store,
    readonly id: string,
    private readonly isKnown: Sources['isKnown'],
  ) {}

  /** The answer that counts for each text, oldest first. */
  get answers(): ReadonlyMap<string, Answer> {
    if (this.latest.version !== this.version) {
      const inOrder = this.inOrder().map(([, answer]) => [answer.id, answer] as const);
      this.latest = { version: this.version, answers: new Map(inOrder) };
    }
    return this.latest.answers;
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

  /** Takes back the latest answer of one browser, and returns it. */
  async undo(seat: string): Promise<Answer | undefined> {
    const last = this.inOrder().findLast(([, answer]) => answer.seat === seat);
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
    else if (answer && !answer.corrects && this.isKnown(answer.text)) this.overtaken.add(key);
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
