// A large model labels the texts on which the served one is silent. Whatever goes wrong here ends in that silence.
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { BATCH } from '../augmenters/llm-labeller/entry.js';
import { batchesToLabel, Labeller } from '../augmenters/llm-labeller/labeller.js';
import type { Guide } from '../augmenters/llm-labeller/questions.js';
import { forTypedAddress } from '../base/endpoint-key.js';
import { InputError, isExplained } from '../base/errors.js';
import { hashOf } from '../base/hash.js';
import type { Settings } from '../base/settings.js';
import type { Answer } from '../formats/answer.js';
import { CapReachedError, chatWith } from '../llm/chat.js';
import { endpointOf, keyOf, located } from '../llm/endpoint.js';
import { DEFAULT_MAX_REQUESTS } from '../llm/use.js';
import { anonymous, blankedHash, findFeedback, saveFeedback } from '../registry/feedback.js';
import { allowanceOn, today } from '../registry/traffic.js';
import { READS } from '../store/store.js';
import type { Log, Named, ServedModel } from './served-model.js';

/** A request waits this long for its texts. An answer that comes later, up to the timeout, serves the next one. */
const WAIT_MS = 10_000;
const TIMEOUT_MS = 60_000;
/** A text gets silence at once while this many are being asked about. */
const MOST_OPEN_TEXTS = 16 * BATCH.texts;
/** An outage must not use up the day's requests. So after some failures in a row there is a pause. */
const OUTAGE = { failures: 5, pauseMs: 30_000 };
const REMEMBERED_TEXTS = 100_000;

export interface FallbackOptions {
  /** `PROVIDER:MODEL` or an OpenAI-compatible address, which labels the texts that the model would not. */
  fallback?: string;
  fallbackModel?: string;
  /** In a day, by UTC. */
  maxRequests?: number;
}

export type Served = Answer & { answeredBy: 'model' | 'fallback' };

/** Null if the text fits no class, and undefined if there is no answer. */
type Label = string | null | undefined;

export const byModel = (answer: Answer): Served => ({ ...answer, answeredBy: 'model' });

/** Where a model has no name, only this process can count. */
function ownAllowance(most: number) {
  let taken = 0;
  return () => Promise.resolve(taken++ < most);
}

export class Fallback {
  /** The requests that were sent. */
  requests = 0;
  private readonly labeller: Labeller;
  private readonly asked: object;
  /** By question and text. Those that are still open are here too, so equal texts share one request. */
  private readonly labels = new LRUCache<string, Promise<Label>>({ max: REMEMBERED_TEXTS });
  private allowance?: { day: string; take: () => Promise<boolean> };
  private open = 0;
  private outage = { failures: 0, until: 0, cause: '' };

  /** With `kept`, its answers are stored for that model. */
  constructor(
    private readonly served: ServedModel,
    private readonly options: FallbackOptions & { settings: Settings; log: Log; kept?: Named; waitMs?: number },
  ) {
    const { fallback, fallbackModel, settings } = options;
    const typed = endpointOf(fallback!, fallbackModel, 'fallback');
    if (!typed) throw new InputError('--fallback takes PROVIDER:MODEL, or an address such as https://host/v1');
    if (!served.classes) throw new InputError('--fallback is for a model that gives each text one label.');
    const endpoint = located(typed, settings);
    const key = forTypedAddress(keyOf(endpoint, settings), fallback);
    const mayRequest = () => this.mayRequest();
    this.labeller = new Labeller(chatWith(endpoint, key, { tries: 1, timeoutMs: TIMEOUT_MS, mayRequest }));
    this.asked = endpoint;
  }

  /** It never fails, and takes no longer than the wait. */
  async complete(answers: readonly Answer[]): Promise<Served[]> {
    const silent = answers.filter(({ text, label }) => label === null && text.trim());
    const labels = new Map<Answer, Label>();
    const arrivals = this.labelsOf(silent.map(({ text }) => text)).map(async (label, i) =>
      labels.set(silent[i], await label),
    );
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, this.options.waitMs ?? WAIT_MS);
      void Promise.all(arrivals).then(() => resolve(clearTimeout(timer)));
    });
    return answers.map((answer) => {
      const label = labels.get(answer);
      if (label === undefined) return byModel(answer);
      const probability = (label !== null && answer.probabilities?.[label]) || answer.probability;
      return { ...answer, label, probability, answeredBy: 'fallback' };
    });
  }

  /** The texts of different requests never share a prompt, so that none can sway another's label. */
  private labelsOf(texts: string[]): Promise<Label>[] {
    if (texts.length === 0) return [];
    const classes = this.served.classes!;
    const question = hashOf([this.asked, classes]);
    const keys = texts.map((text) => question + blankedHash(text));
    const fresh = [...new Map(keys.map((key, i) => [key, texts[i]]))]
      .filter(([key]) => !this.labels.has(key))
      .slice(0, MOST_OPEN_TEXTS - this.open)
      .map(([key, text]) => ({ key, text: anonymous(text) }));
    for (const batch of batchesToLabel(fresh)) {
      this.open += batch.length;
      const asking = this.label(batch, classes, question).finally(() => (this.open -= batch.length));
      batch.forEach(({ key }, i) => {
        const label = asking.then((labels) => labels[i]);
        this.labels.set(key, label);
        void label.then((found) => found === undefined && this.labels.delete(key));
      });
    }
    return keys.map((key) => this.labels.get(key) ?? Promise.resolve(undefined));
  }

  private async label(batch: { text: string }[], classes: string[], question: string): Promise<Label[]> {
    const { kept } = this.options;
    const labels: Label[] = [];
    try {
      await pMap(
        batch,
        async ({ text }, i) => {
          const stored = kept && (await findFeedback(kept.store, kept.name, text, 'fallback'));
          if (stored?.question === question) labels[i] = stored.label;
        },
        READS,
      );
      const open = [...batch.keys()].filter((i) => labels[i] === undefined);
      if (open.length === 0 || Date.now() < this.outage.until) return labels;

      const guide: Guide = { heads: ['label'], labels: new Map(classes.map((label) => [label, {}])), types: new Map() };
      const texts = open.map((i) => batch[i]);
      const { answers } = await this.labeller.label(guide, texts, (...near) => this.served.nearestRows(...near));
      if (!answers.some(Boolean)) this.options.log('Fallback failed', { cause: 'Its reply named no label.' });
      answers.forEach((answer, k) => (labels[open[k]] = answer?.label));
      await pMap(
        open,
        async (i) => {
          const label = labels[i];
          if (kept && label !== undefined)
            await saveFeedback(kept.store, kept.name, { text: batch[i].text, label, source: 'fallback', question });
        },
        READS,
      );
      this.outage = { failures: 0, until: 0, cause: '' };
    } catch (error) {
      this.noteFailure(error as Error);
    }
    return labels;
  }

  private async mayRequest(): Promise<boolean> {
    const { named } = this.served;
    const { maxRequests = DEFAULT_MAX_REQUESTS } = this.options;
    const day = today();
    if (this.allowance?.day !== day) {
      const take = named ? await allowanceOn(named.store, named.name, day, maxRequests) : ownAllowance(maxRequests);
      this.allowance = { day, take };
    }
    const isAllowed = await this.allowance.take();
    if (isAllowed) this.requests++;
    return isAllowed;
  }

  private noteFailure(error: Error): void {
    // A server's own words may quote the text, and they follow a colon.
    const cause = isExplained(error) ? error.message.replace(/(status \d+|this key): .*/s, '$1') : error.name;
    if (cause !== this.outage.cause) this.options.log('Fallback failed', { cause });
    const failures = this.outage.failures + Number(!(error instanceof CapReachedError));
    this.outage = { failures, cause, until: failures >= OUTAGE.failures ? Date.now() + OUTAGE.pauseMs : 0 };
  }
}
