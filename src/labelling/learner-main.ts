// The process of a learner. It takes turns at reading the pool and at learning, and ends when its parent does.
import { EventEmitter, once } from 'node:events';
import { serveParent } from '../base/subprocess.js';
import { engine } from '../nn/engine.js';
import type { Answer } from './answer.js';
import type { News } from './learner-process.js';
import { ActiveLearner, type Fit, type Pool } from './active-learner.js';

/** Enough for a few people to go on with while it learns. */
const QUEUE = 40;
/** The texts that it reads beyond the reserved ones before its first advice, and then at a time. */
const TEXTS = { first: 200, more: 128 };
/** Groups and the trend change slowly, so they are worked out once in so many answers. */
const SLOW_EVERY = 10;

const send = (news: Partial<News>) => parent.tell(news);

let answers: Answer[] = [];
const arrivals = new EventEmitter();

async function learnFrom(material: Pool): Promise<never> {
  const learner = new ActiveLearner(material);
  const isRead = () => learner.read === material.pool.length;
  let last: { answers: Answer[]; fit: Fit; read: number } | undefined;
  let slow = { answers: -Infinity, read: 0 };
  await learner.readPool(material.reserved + TEXTS.first);
  for (let isAudited = false; ; isAudited = true) {
    const start = performance.now();
    const current = answers;
    const { read } = learner;
    const hasGrownSince = (before: number) => read >= 2 * before || (isRead() && read > before);
    if (last?.answers !== current || hasGrownSince(last.read)) {
      const fit = last?.answers === current ? last.fit : await learner.learn(current);
      last = { answers: current, fit, read };
      await send({ read, advice: await learner.advise(fit, QUEUE), learnt: current.length });
    }
    if (Math.abs(current.length - slow.answers) >= SLOW_EVERY || hasGrownSince(slow.read)) {
      slow = { answers: current.length, read };
      await send({ groups: await learner.groups(last.fit), trend: (await learner.trend(last.fit)) ?? null });
    }
    if (!isAudited) await send({ suspects: (await learner.audit()).suspects });

    if (isRead() && answers === current) await once(arrivals, 'answers');
    // Reading gets as long as learning took, so that a quick labeller does not starve it.
    const until = 2 * performance.now() - start;
    while (!isRead()) {
      await learner.readPool(TEXTS.more);
      await send({ read: learner.read });
      if (performance.now() > until) break;
    }
  }
}

const functions = {
  /** It returns only by failing. */
  work(material: Pool, given: Answer[], threads?: number) {
    answers = given;
    // One core is left for the page.
    engine.threads = threads ?? Math.max(1, engine.threads - 1);
    return learnFrom(material);
  },
  learn(given: Answer[]): void {
    answers = given;
    arrivals.emit('answers');
  },
};
export type LearnerFunctions = typeof functions;

const parent = serveParent<{ tell(news: Partial<News>): void }>(functions);
