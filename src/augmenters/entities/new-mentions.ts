// New mentions: the pretrained language model goes on with a list of known ones. It is not fine-tuned for this, since
// a fine-tuned one mostly repeats the names that it was shown.
import { claim, groupBy, range, sum } from '../../base/collections.js';
import type { Progress } from '../../base/job.js';
import { Random } from '../../base/random.js';
import { textKey, type Mention, type Tagged } from '../../data/example.js';
import type { LanguageModel } from '../../nn/architectures/language-model.js';
import { batchesOf } from '../../nn/packing.js';
import { releasing } from '../../nn/program.js';
import { Sampler } from '../../nn/sampling/sampler.js';
import { typeNames } from './inline-tags.js';

/** Lists for all types together, shared out by their number of distinct mentions. */
const LISTS = 48;
const SHOWN = 8;
/** Fewer do not show what a list is of. */
const LEAST_SHOWN = 3;
const SAMPLES = 16;
const SAMPLE_TOKENS = 10;
const BATCH_ROWS = 128;
const LONGEST = 60;

function mentionsIn(rows: readonly Tagged[]): Mention[] {
  return rows.flatMap(({ text, spans }) =>
    spans.map(({ start, end, type }) => ({ type, text: text.slice(start, end) })),
  );
}

/** Mentions that are not among the rows' or the `listed` ones, which the lists draw on too. */
export async function newMentions(
  model: LanguageModel,
  { rows, listed, seed }: { rows: readonly Tagged[]; listed: readonly Mention[]; seed: number },
  progress?: Progress,
): Promise<Mention[]> {
  const names = typeNames(rows);
  const taken = new Set<string>();
  const isNew = ({ type, text }: Mention) => claim(taken, `${type} ${textKey(text)}`);
  const known = [...mentionsIn(rows), ...listed].filter((each) => isNew(each) && each.text.length <= LONGEST);
  const pools = [...groupBy(known, ({ type }) => type)].filter(
    ([type, pool]) => names.has(type) && pool.length >= LEAST_SHOWN,
  );
  const weight = (pool: Mention[]) => Math.min(pool.length, 50);
  const total = sum(pools.map(([, pool]) => weight(pool)));
  const requests = pools.flatMap(([type, pool]) =>
    range(Math.ceil((LISTS * weight(pool)) / total)).flatMap((list) => {
      const shown = new Random(seed, 'list', type, list).shuffled(pool).slice(0, SHOWN);
      const text = `${names.get(type)}:${shown.map((each) => ` ${each.text};`).join('')}`;
      const prompt = [...model.start, ...model.tokenizer.encode(text)];
      return range(SAMPLES).map((i) => ({ type, prompt, random: new Random(seed, 'list', type, list, i) }));
    }),
  );
  const vocabulary = range(model.outputLayer.shape[0]);
  const found: Mention[] = [];
  return releasing(
    await Sampler.create(model, { adapters: new Map(), vocabulary, topK: 40, topP: 0.95 }),
    async (sampler) => {
      let done = 0;
      for (const batch of batchesOf(requests, () => 1, BATCH_ROWS)) {
        (await sampler.sample(batch, SAMPLE_TOKENS)).forEach(({ tokens }, i) => {
          // What follows the last mark was cut off.
          const items = model.tokenizer
            .decode(tokens)
            .split(/[\n.]\s|\n/)[0]
            .split(';')
            .slice(0, -1);
          for (const text of items.map((item) =>
            item
              .replace(/\s+/g, ' ')
              .trim()
              .replace(/^(and|or|the) /, ''),
          )) {
            if (/^[\p{L}\p{N}][^\p{C}\ufffd:,(){}"]*$/u.test(text)) found.push({ type: batch[i].type, text });
          }
        });
        progress?.((done += batch.length), requests.length);
      }
      return found.filter(isNew);
    },
  );
}
