// Step 3 of LAMBADA: prompt the fine-tuned model with each label, and sample up to the end mark.
import { range } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Example } from '../../data/example.js';
import type { LanguageModel } from '../../nn/architectures/language-model.js';
import { loadTensors } from '../../nn/safetensors.js';
import { Sampler } from '../../nn/sampling/sampler.js';
import type { GeneratorInfo } from './fine-tune.js';

const TOP_K = 40;
const TOP_P = 0.95;

export interface Candidate extends Pick<Example, 'labels' | 'spans' | 'tokens'> {
  /** The label that it was prompted with. */
  label: string;
  text: string;
  finished: boolean;
  /** The mean log probability of its tokens, if its writer gives that. */
  fluency?: number;
  /** The id of the row that it is an edit of. */
  source?: string;
  /** A large model wrote it to fit no class. */
  nearMiss?: true;
  /** Why its line could not be read as a row. */
  fault?: 'unknown label' | 'invalid tags';
}

/** A class's candidates from number `first` on. Each number has its own random stream. */
export interface Order {
  label: string;
  first: number;
  count: number;
}

export interface Generator {
  generate(orders: readonly Order[], seed: number, job?: Job): Promise<Candidate[]>;
  release(): Promise<void>;
}

/** `saved` is what `fineTune` returned. */
export async function loadGenerator(model: LanguageModel, saved: Uint8Array): Promise<Generator> {
  const { tensors: adapters, info } = loadTensors<GeneratorInfo>(saved);
  const sampler = await Sampler.create(model, { adapters, vocabulary: info.vocabulary, topK: TOP_K, topP: TOP_P });
  const prompts = new Map(info.prompts);
  return {
    async generate(orders, seed, job) {
      const requests = orders.flatMap(({ label, first, count }) => {
        const prompt = [...model.start, ...model.tokenizer.encode(prompts.get(label)!)];
        return range(count).map((i) => ({ label, prompt, random: new Random(seed, 'sample', label, first + i) }));
      });
      const completions = await sampler.sample(requests, info.maxTokens, job);
      return completions.map(({ tokens, finished }, i) => ({
        label: requests[i].label,
        text: model.tokenizer.decode(tokens).trim(),
        finished,
      }));
    },
    release: () => sampler.release(),
  };
}
