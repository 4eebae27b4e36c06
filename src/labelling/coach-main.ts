// The process of a coach. It takes turns at reading the pool and at learning, and ends when its parent does.
import { once } from 'node:events';
import { engine } from '../nn/engine.js';
import type { Answer } from './answer.js';
import type { News, Order } from './coach-process.js';
import { Coach, type Lesson, type Material } from './coach.js';

/** Enough for a few people to go on with while it learns. */
const QUEUE = 40;
/** The texts that it reads beyond the reserved ones before its first advice, and then at a time. */
const TEXTS = { first: 200, more: 128 };
/** Groups and the trend change slowly, so they are worked out once in so many answers. */
const SLOW_EVERY = 10;

const send = (news: Partial<News>) => new Promise((sent) => process.send!(news, undefined, undefined, sent));

let answers: Answer[] = [];

async function coachOn(material: Material): Promise<never> {
  const coach = new Coach(material);
  const isRead = () => coach.read === material.pool.length;
  let last: { answers: Answer[]; lesson: Lesson; read: number } | undefined;
  let slow = { answers: -Infinity, read: 0 };
  await coach.readPool(material.reserved + TEXTS.first);
  for (let isAudited = false; ; isAudited = true) {
    const start = performance.now();
    const current = answers;
    const { read } = coach;
    const hasGrownSince = (before: number) => read >= 2 * before || (isRead() && read > before);
    if (last?.answers !== current || hasGrownSince(last.read)) {
      const lesson = last?.answers === current ? last.lesson : await coach.learn(current);
      last = { answers: current, lesson, read };
      await send({ read, advice: await coach.advise(lesson, QUEUE), learnt: current.length });
    }
    if (Math.abs(current.length - slow.answers) >= SLOW_EVERY || hasGrownSince(slow.read)) {
      slow = { answers: current.length, read };
      await send({ groups: await coach.groups(last.lesson), trend: (await coach.trend(last.lesson)) ?? null });
    }
    if (!isAudited) await send({ suspects: (await coach.audit()).suspects });

    if (isRead() && answers === current) await once(process, 'message');
    // Reading gets as long as learning took, so that a quick labeller does not starve it.
    const until = 2 * performance.now() - start;
    while (!isRead()) {
      await coach.readPool(TEXTS.more);
      await send({ read: coach.read });
      if (performance.now() > until) break;
    }
  }
}

process.on('message', (order: Order) => {
  answers = order.answers;
  if (!('material' in order)) return;
  // One core is left for the page.
  engine.threads = order.threads ?? Math.max(1, engine.threads - 1);
  coachOn(order.material).catch(({ message }: Error) => send({ failure: message }).then(() => process.exit(1)));
});
process.on('disconnect', () => process.exit());
// A signal may reach the whole process group. The parent decides what happens.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
