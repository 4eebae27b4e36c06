// Requests that arrive while a batch is being answered make up the next one. So a lone request never waits.
import { sum } from '../../base/collections.js';

/** A long text counts as one for each so many characters. */
const SHORT_TEXT = 200;
/** More texts at once would be no faster, and the first of them would wait for all. */
const BATCH_TEXTS = 64;

export class QueueFull extends Error {}

interface Waiting<Result> {
  texts: string[];
  size: number;
  isAbandoned: () => boolean;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

export class Batcher<Result extends { predictions: unknown[] }> {
  /** The texts that wait. */
  queued = 0;
  private readonly waiting: Waiting<Result>[] = [];
  private isBusy = false;

  constructor(
    private readonly answer: (texts: string[]) => Promise<Result>,
    private readonly mostQueued: number,
  ) {}

  /** An empty queue takes a request of any size. One that is abandoned before its turn gets no predictions. */
  predict(texts: string[], isAbandoned = () => false): Promise<Result> {
    const size = Math.max(1, sum(texts.map(({ length }) => Math.ceil(length / SHORT_TEXT) || 1)));
    if (this.queued > 0 && this.queued + size > this.mostQueued) return Promise.reject(new QueueFull());
    return new Promise((resolve, reject) => {
      this.queued += size;
      this.waiting.push({ texts, size, isAbandoned, resolve, reject });
      if (!this.isBusy) void this.work();
    });
  }

  private nextBatch(): Waiting<Result>[] {
    const batch: Waiting<Result>[] = [];
    let size = 0;
    while (this.waiting.length > 0 && (size === 0 || size + this.waiting[0].size <= BATCH_TEXTS)) {
      const request = this.waiting.shift()!;
      this.queued -= request.size;
      if (request.isAbandoned()) request.texts = [];
      else size += request.size;
      batch.push(request);
    }
    return batch;
  }

  private async work(): Promise<void> {
    this.isBusy = true;
    while (this.waiting.length > 0) {
      const batch = this.nextBatch();
      try {
        const result = await this.answer(batch.flatMap(({ texts }) => texts));
        const left = [...result.predictions];
        for (const { texts, resolve } of batch) resolve({ ...result, predictions: left.splice(0, texts.length) });
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.isBusy = false;
  }
}
