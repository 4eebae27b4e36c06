// Step 3 with a model that follows instructions, and so needs no fine-tuning. Its answer is started with some of a
// class's own rows as a list, and each candidate is its next line. That keeps it to the user's domain and style.
import { groupBy, quantile, range } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import { underEachLabel, USER, type Example } from '../../data/example.js';
import type { LabelName } from '../../formats/label-names-file.js';
import type { LanguageModel } from '../../nn/architectures/language-model.js';
import { lineBreaks, Sampler } from '../../nn/sampling/sampler.js';
import type { LabelNames } from '../label-names/names.js';
import type { Candidate, Order } from './generate.js';
import { PASSAGE_TOKENS, passagesOf } from './passages.js';

const SAMPLING = { topK: 50, topP: 0.95, temperature: 0.9 };
/** Candidates that share a prompt, which is read once. The next prompt shows other rows. */
const A_PROMPT = 40;
const EXAMPLES = { most: 5, tokens: 160 };
const LONGEST = { name: 100, description: 300 };

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

function instruction(name?: string, description?: string): string {
  const about = name ? `, all about "${oneLine(name).slice(0, LONGEST.name)}"` : '';
  const meaning = description && description !== name ? ` ${oneLine(description).slice(0, LONGEST.description)}` : '';
  return `Write 30 different ways to say this${about}.${meaning}`;
}

interface Asking {
  rows: readonly Example[];
  names: LabelNames;
  given: Map<string, LabelName>;
  orders: readonly Order[];
  seed: number;
}

export interface Writer {
  write(asking: Asking, job?: Job): Promise<Candidate[]>;
  release(): Promise<void>;
}

export async function loadWriter(model: LanguageModel): Promise<Writer> {
  const sampler = await Sampler.create(model, { ...SAMPLING, stopTokens: lineBreaks(model) });
  const { tokenizer } = model;
  /** A long text is shown by its first sentences. */
  const shown = (text: string) => passagesOf(text, (part) => tokenizer.encode(part))[0] ?? [];

  return {
    async write({ rows, names, given, orders, seed }, job) {
      const classes = groupBy(underEachLabel(rows.filter(({ origin }) => origin === USER)), ({ label }) => label);
      const promptOf = (label: string, turn: number) => {
        const drawn = new Random(seed, 'examples', label, turn)
          .shuffled(classes.get(label) ?? [])
          .slice(0, EXAMPLES.most);
        let used = 0;
        const examples = drawn
          .map(({ text }) => shown(text))
          .filter(({ length }, i) => (used += length) <= EXAMPLES.tokens || i < 2);
        const list = examples.map((tokens) => `-${tokenizer.decode(tokens)}\n`).join('');
        const messages = [
          { role: 'system', content: 'You write training data.' },
          { role: 'user', content: instruction(names.get(label), given.get(label)?.description) },
          { role: 'assistant', content: `${list}-` },
        ] as const;
        return model.chat!(messages, { continued: true });
      };
      const requests = orders.flatMap(({ label, first, count }) =>
        [
          ...groupBy(
            range(count).map((i) => first + i),
            (number) => Math.floor(number / A_PROMPT),
          ),
        ].flatMap(([turn, numbers]) => {
          const prompt = promptOf(label, turn);
          return numbers.map((number) => ({ label, prompt, random: new Random(seed, 'write', label, number) }));
        }),
      );
      const lengths = new Random(seed, 'lengths')
        .shuffled(rows)
        .slice(0, 200)
        .map(({ text }) => shown(text).length);
      const maxTokens = Math.min(Math.ceil(1.25 * quantile(lengths, 0.9)) + 8, 1.25 * PASSAGE_TOKENS);
      const completions = await sampler.sample(requests, maxTokens, job);
      return completions.map(({ tokens, stop, finished, logProbability }, i) => {
        const ending = stop === undefined || model.endMarks.includes(stop) ? [] : [stop];
        const [line] = tokenizer.decode([...tokens, ...ending]).split(/[\n\r]/);
        return {
          label: requests[i].label,
          text: line.trim(),
          finished,
          fluency: Number((logProbability / (tokens.length + 1)).toFixed(3)),
        };
      });
    },
    release: () => sampler.release(),
  };
}
