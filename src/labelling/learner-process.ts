// An active learner in a process of its own, since a network blocks its thread and the page must answer at once.
import { Subprocess } from '../base/subprocess.js';
import type { Answer } from './answer.js';
import type { LearnerFunctions } from './learner-main.js';
import type { Advice, Pool, Offer } from './active-learner.js';
import type { Trend } from './progress.js';
import type { Suspicion } from './suspects.js';

/** The latest of all that it has worked out. */
export interface News {
  /** How many of the pool's texts it has read. */
  read: number;
  advice?: Advice;
  /** How many answers the advice knows of. */
  learnt?: number;
  /** Null while there are too few answers. */
  trend?: Trend | null;
  groups?: Offer[][];
  suspects?: Suspicion[];
  /** Why it has stopped. */
  failure?: string;
}

export class LearnerProcess {
  readonly news: News = { read: 0 };
  private readonly child: Subprocess<LearnerFunctions>;

  constructor(material: Pool, answers: Answer[], threads?: number) {
    const parent = { tell: (news: Partial<News>) => void Object.assign(this.news, news) };
    this.child = new Subprocess(new URL('./learner-main.js', import.meta.url), 'The process that learns', parent);
    this.child.call.work(material, answers, threads).catch(({ message }: Error) => (this.news.failure = message));
  }

  tell(answers: Answer[]): void {
    this.child.call.learn(answers).catch(() => undefined);
  }

  stop(): void {
    void this.child.kill();
  }
}
