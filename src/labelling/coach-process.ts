// A coach in a process of its own, since a network blocks its thread and the page must answer at once.
import { fork, type ChildProcess } from 'node:child_process';
import type { Answer } from './answer.js';
import type { Advice, Material, Offer } from './coach.js';
import type { Trend } from './progress.js';
import type { Suspicion } from './suspects.js';

export type Order = { material: Material; threads?: number; answers: Answer[] } | { answers: Answer[] };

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

export class CoachProcess {
  readonly news: News = { read: 0 };
  private readonly child: ChildProcess;

  constructor(first: Order) {
    this.child = fork(new URL('./coach-main.js', import.meta.url), {
      execArgv: [],
      // A crash could print a user's text.
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const stopped = () => (this.news.failure ??= 'The process that learns has ended. It may have run out of memory.');
    this.child.on('message', (news) => Object.assign(this.news, news));
    this.child.on('exit', stopped).on('error', stopped);
    this.tell(first);
  }

  tell(order: Order): void {
    if (this.child.connected) this.child.send(order, () => undefined);
  }

  stop(): void {
    this.child.kill('SIGKILL');
  }
}
