// Requests of like size share a queue, and those that arrive while its batch is being answered make up the next one.
// So a lone request never waits, and none waits for a much larger one.
import { sum } from '../base/collections.js';

/** A long text counts as one for each so many characters. */
const SHORT_TEXT = 200;
/** More texts at once would be no faster, and the first of them would wait for all. */
const BATCH_TEXTS = 64;
/** Each queue takes requests up to this many times as large as the one before it does. */
const QUEUE_RATIO = 8;

export class QueueFull extends Error {}

interface Waiting<Result> {
  texts: string[];
  size: number;
  isAbandoned: () => boolean;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

const sizeOf = (requests: { size: number }[]) => sum(requests.map(({ size }) => size));

export class Batcher<Result extends { predictions: unknown[] }> {
  /** By rank, which is 0 for the smallest requests. A queue is here for as long as it is being answered. */
  private readonly queues = new Map<number, Waiting<Result>[]>();

  constructor(
    private readonly answer: (texts: string[], rank: number) => Promise<Result>,
    private readonly mostQueued: number,
  ) {}

  /** The texts that wait. */
  get queued(): number {
    return sum([...this.queues.values()].map(sizeOf));
  }

  /** An empty queue takes a request of any size. One that is abandoned before its turn gets no predictions. */
  predict(texts: string[], isAbandoned = () => false): Promise<Result> {
    const size = Math.max(1, sum(texts.map(({ length }) => Math.ceil(length / SHORT_TEXT) || 1)));
    const rank = Math.floor(Math.log2(size) / Math.log2(QUEUE_RATIO));
    const queue = this.queues.get(rank) ?? [];
    if (queue.length > 0 && sizeOf(queue) + size > this.mostQueued) return Promise.reject(new QueueFull());
    return new Promise((resolve, reject) => {
      queue.push({ texts, size, isAbandoned, resolve, reject });
      if (!this.queues.has(rank)) void this.work(queue, rank);
    });
  }

  private nextBatch(queue: Waiting<Result>[]): Waiting<Result>[] {
    const batch: Waiting<Result>[] = [];
    let size = 0;
    while (queue.length > 0 && (size === 0 || size + queue[0].size <= BATCH_TEXTS)) {
      const request = queue.shift()!;
      if (request.isAbandoned()) request.texts = [];
      else size += request.size;
      batch.push(request);
    }
    return batch;
  }

  private async work(queue: Waiting<Result>[], rank: number): Promise<void> {
    this.queues.set(rank, queue);
    while (queue.length > 0) {
      const batch = this.nextBatch(queue);
      const all = batch.flatMap(({ texts }) => texts);
      try {
        const result = await this.answer(all, rank);
        const left = [...result.predictions];
        for (const { texts, resolve } of batch) resolve({ ...result, predictions: left.splice(0, texts.length) });
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.queues.delete(rank);
  }
}
