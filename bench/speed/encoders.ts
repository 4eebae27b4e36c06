import { sum } from '../../src/base/collections.js';
import { UNTRACKED } from '../../src/base/job.js';
import { labelsIn, type Example, type Labelled, type Tagged } from '../../src/data/example.js';
import { predictorOf } from '../../src/deploy/predictor.js';
import { tagSetOf } from '../../src/models/heads/tag-set.js';
import { Bert } from '../../src/nn/architectures/bert.js';
import type { ModelName } from '../../src/spec/names.js';
import { PRETRAINED, SENTENCE_ENCODER } from '../../src/spec/pretrained.js';
import { pretrained, Trainer } from '../../test/support/models.js';
import { operationsOf, runPeer, timed, type Line } from './timing.js';

/** bfloat16 is timed on this many steps and scaled up, as it is very slow on a processor that lacks it. */
const TRIAL_STEPS = 1;

type Batch = readonly number[][];

const tokensIn = (batches: Batch[]) => sum(batches.flat().map(({ length }) => length));

/** Times a training with the loading of its encoder, and then the peer on the batches that it read. */
async function trainingSpeed(
  job: { name: string; model: string; outputs: number; crf: boolean },
  python: string,
  name: ModelName,
  rows: Example[],
): Promise<[Line, Uint8Array]> {
  const fed: Batch[] = [];
  let steps = 0;
  let each = 0;
  const [seconds, result] = await timed(async () => {
    const trainer = new Trainer(job.model);
    const { bert } = await trainer.pretrained.transformer(trainer.spec(name));
    const feeds = bert.feeds.bind(bert);
    bert.feeds = (batch) => (fed.push(batch), feeds(batch));
    each = operationsOf(bert.depth, bert.width);
    return trainer.train(name, rows, {}, { ...UNTRACKED, progress: (_, total) => (steps = total) });
  });
  const read = fed.slice(0, -steps);
  const batches = fed.slice(-steps);
  const peer = runPeer(python, 'encoder', { ...job, read, batches, steps }, 'float32').seconds;
  const bfloat16 = runPeer(python, 'encoder', { ...job, read: [], batches, steps: TRIAL_STEPS }, 'bfloat16').seconds;
  return [
    { job: job.name, seconds, operations: each * (tokensIn(read) + 2 * tokensIn(batches)), peer, bfloat16 },
    result,
  ];
}

export async function taggerSpeed(rows: Tagged[], python: string): Promise<Line[]> {
  const model = await pretrained(PRETRAINED.words.english, 'encoder');
  const job = { name: 'training bert-crf', model, outputs: tagSetOf(rows).length, crf: true };
  const [line] = await trainingSpeed(job, python, 'bert-crf', rows);
  return [line];
}

/** Trains `prototype`, and predicts with it once it is loaded. */
export async function prototypeSpeed(rows: Labelled[], texts: string[], python: string): Promise<Line[]> {
  const model = await pretrained(SENTENCE_ENCODER, 'encoder');
  const job = { name: 'training prototype', model, outputs: labelsIn(rows).length, crf: false };
  const [training, saved] = await trainingSpeed(job, python, 'prototype', rows);
  const bert = new Bert(model);
  const operations =
    operationsOf(bert.depth, bert.width) * sum(texts.map((text) => bert.tokenizer.encode(text).length + 2));
  const here = () => Promise.resolve(model);
  const facts = {
    model: { name: 'prototype', encoder: { name: model, revision: '' } },
    augmenter: 'none',
    rows: rows.length,
  } as const;
  const peer = runPeer(python, 'embed', { model: SENTENCE_ENCODER, texts }).seconds;
  const lines = [training];
  const answers = [] as unknown[][];
  for (const precision of ['float32', 'int8'] as const) {
    const loaded = await predictorOf({ ...facts, task: 'classification', saved: [saved], locate: here }, precision);
    await loaded.predict(texts.slice(0, 64));
    const [seconds, predictions] = await timed<object[]>(() => loaded.predict(texts));
    await loaded.release();
    answers.push(predictions.map((each) => 'label' in each && each.label));
    const changed = answers[0].filter((label, i) => label !== answers.at(-1)![i]).length;
    lines.push({
      job: `predict, ${precision}`,
      seconds,
      operations,
      peer,
      note: `${changed} of ${texts.length} labels changed`,
    });
  }
  return lines;
}
