import { labelNameRows, labelNames } from '../../src/augmenters/label-names/names.js';
import { sum } from '../../src/base/collections.js';
import { labelsIn, type Labelled, type Tagged } from '../../src/data/example.js';
import type { Pieces } from '../../src/inference/segments.js';
import { tagSetOf } from '../../src/inference/tags.js';
import type { Transformer } from '../../src/models/encoders/transformer.js';
import { openPredictor } from '../../src/models/load.js';
import type { TrainingData } from '../../src/models/model.js';
import { Pretrained } from '../../src/models/pretrained.js';
import { membersOf, type ModelSpec } from '../../src/models/spec.js';
import { defaultModel, locate, trainMembers } from '../default-model.js';
import { operationsOf, runPeer, timed, totalOf, type Line } from './timing.js';

type Batch = number[][];

const tokensIn = (batches: Batch[]) => sum(batches.flat().map(({ length }) => length));
const operationsBy = ({ bert }: Transformer) => operationsOf(bert.depth, bert.width);

/** The batches that an encoder is given from now on: those that it reads before training, trains on, and reads after. */
function watch(encoder: Transformer) {
  const fed = { before: [] as Batch[], batches: [] as Batch[], after: [] as Batch[] };
  const feeds = encoder.feeds.bind(encoder);
  encoder.feeds = (segments: readonly Pieces[], dropout?: unknown) => {
    const reading = fed.batches.length > 0 ? fed.after : fed.before;
    (dropout ? fed.batches : reading).push(segments.map(({ ids }) => ids));
    return feeds(segments);
  };
  return fed;
}

/** Times each member's training with the loading of its encoder, and then the peer on the same batches. */
async function trainingSpeed(spec: ModelSpec, data: TrainingData, head: object, python: string) {
  const lines: Line[] = [];
  const saved: Uint8Array[] = [];
  for (const member of membersOf(spec)) {
    const pretrained = new Pretrained(locate);
    const [loading, encoder] = await timed(() => pretrained.transformer(member));
    const fed = watch(encoder);
    const [training, bytes] = await timed(() => trainMembers(member, data, pretrained));
    await pretrained.release();
    saved.push(...bytes);
    const model = await locate(member.encoder!, 'encoder');
    lines.push({
      job: `training on ${member.encoder!.name}`,
      seconds: loading + training,
      operations: operationsBy(encoder) * (tokensIn(fed.before) + 2 * tokensIn(fed.batches) + tokensIn(fed.after)),
      peer: runPeer(python, 'encoder', { model, ...head, ...fed }).seconds,
    });
  }
  return { lines, saved };
}

export async function taggerSpeed(rows: Tagged[], python: string): Promise<Line[]> {
  const data: TrainingData = { task: 'ner', rows, added: () => [], seed: 1 };
  const head = { outputs: tagSetOf(rows).length, crf: true };
  return (await trainingSpeed(await defaultModel('ner'), data, head, python)).lines;
}

async function predictionSpeed(model: ModelSpec, saved: Uint8Array[], texts: string[], python: string) {
  let operations = 0;
  let peer = 0;
  for (const member of membersOf(model)) {
    const encoder = await new Pretrained(locate).transformer(member);
    operations +=
      operationsBy(encoder) * tokensIn(texts.map((text) => encoder.segmenter.segmentsOf(text).map(({ ids }) => ids)));
    const job = { model: member.encoder!.name, prompt: member.encoder!.prompt, texts };
    const { seconds, note } = runPeer<{ seconds: number; note: string }>(python, 'embed', job);
    console.log(`The peer's best for ${job.model}: ${note}.`);
    peer += seconds;
  }
  const lines: Line[] = [];
  let exact: unknown[] | undefined;
  for (const precision of ['float32', 'int8'] as const) {
    const source = { model, augmenter: 'none', rows: 0, task: 'classification', saved, locate } as const;
    const loaded = await openPredictor(source, { precision });
    await loaded.predict(texts.slice(0, 64));
    const [seconds, predictions] = await timed<object[]>(() => loaded.predict(texts));
    await loaded.release();
    const labels = predictions.map((each) => 'label' in each && each.label);
    const changed = (exact ??= labels).filter((label, i) => label !== labels[i]).length;
    lines.push({ job: `predict, ${precision}`, seconds, operations, peer, note: `${changed} labels changed` });
  }
  return lines;
}

/** Trains the default classifier, and predicts with it once it is loaded. */
export async function classifierSpeed(rows: Labelled[], texts: string[], python: string): Promise<Line[]> {
  const spec = await defaultModel('classification');
  const names = labelNameRows('classification', labelNames(labelsIn(rows)), rows);
  const data: TrainingData = { task: 'classification', rows, added: () => names, seed: 1 };
  const { lines, saved } = await trainingSpeed(spec, data, { outputs: labelsIn(rows).length, crf: false }, python);
  return [...lines, totalOf(`training ${spec.name}`, lines), ...(await predictionSpeed(spec, saved, texts, python))];
}
