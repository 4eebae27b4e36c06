import { sum } from '../../src/base/collections.js';
import { UNTRACKED } from '../../src/base/job.js';
import { labelsIn, type Labelled, type Tagged } from '../../src/data/example.js';
import { predictorOf } from '../../src/deploy/predictor.js';
import { tagSetOf } from '../../src/models/heads/tag-set.js';
import { Bert } from '../../src/nn/architectures/bert.js';
import { PRETRAINED, SENTENCE_ENCODER } from '../../src/spec/pretrained.js';
import { pretrained } from '../../test/support/models.js';
import { operationsOf, runPeer, timed, type Line } from './timing.js';

/** bfloat16 is timed on this many steps and scaled up, as it is very slow on a processor that lacks it. */
const TRIAL_STEPS = 1;

type Batch = readonly number[][];

const tokensIn = (batches: Batch[]) => sum(batches.flat().map(({ length }) => length));

/** Times a training with the loading of its encoder, and then the peer on the batches that it read. */
async function trainingSpeed<T>(
  job: { name: string; model: string; outputs: number; crf: boolean },
  python: string,
  train: (watch: (bert: Bert) => Bert, progress: typeof UNTRACKED) => Promise<T>,
): Promise<[Line, T]> {
  const fed: Batch[] = [];
  let steps = 0;
  let each = 0;
  const watch = (bert: Bert) => {
    const feeds = bert.feeds.bind(bert);
    each = operationsOf(bert.depth, bert.width);
    return Object.assign(bert, { feeds: (batch: Batch) => (fed.push(batch), feeds(batch)) });
  };
  const [seconds, result] = await timed(() => train(watch, { ...UNTRACKED, progress: (_, total) => (steps = total) }));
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
  const [line] = await trainingSpeed(job, python, (watch, progress) =>
    trainTagger(bertNetwork(watch(new Bert(model))), { rows, added: () => [], seed: 1 }, progress),
  );
  return [line];
}

/** Trains `prototype`, and predicts with it once it is loaded. */
export async function prototypeSpeed(rows: Labelled[], texts: string[], python: string): Promise<Line[]> {
  const model = await pretrained(SENTENCE_ENCODER, 'encoder');
  const job = { name: 'training prototype', model, outputs: labelsIn(rows).length, crf: false };
  const [training, trained] = await trainingSpeed(job, python, (watch, progress) => {
    const encoder = SentenceEncoder.open(model);
    watch(encoder.bert);
    return trainPrototype(rows, encoder, 1, progress);
  });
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
    const loaded = await predictorOf(
      { ...facts, saved: [trained.save()], locator: { encoder: here, vectors: here } },
      precision,
    );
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
