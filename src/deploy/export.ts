import { copyFile, mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeOutputs, type OutputRules } from '../data/output-file.js';
import type { EncoderClassifier } from '../models/classifiers/encoder-classifier.js';
import { memberWeights } from '../models/classifiers/ensemble.js';
import { Learners } from '../models/learners.js';
import { bertNetwork } from '../models/taggers/bert-network.js';
import { MOST_PIECES } from '../models/taggers/word-pieces.js';
import { Bert } from '../nn/architectures/bert.js';
import { modelFiles } from '../nn/pretrained/model-cache.js';
import { loadTensors } from '../nn/safetensors.js';
import { membersOf, type ModelSpec } from '../spec/run-spec.js';
import { modelCard } from './model-card.js';
import { classifierOnnx, taggerOnnx } from './portable.js';
import { EXPORT_FORMAT, MANIFEST, numbered, weightsFile, type ModelSource, type Origin } from './source.js';

type Source = ModelSource & { origin: Origin };

/** Every name that an export of any model may hold, so that none of an earlier one is left beside a new one. */
const PARTS =
  /^(README\.md|tenfold\.json|predict\.py|vectors\.txt|encoder(-\d+)?|trained(-\d+)?\.safetensors|(model|head)(-\d+)?\.onnx)$/;

const template = (name: string) => new URL(`../../templates/${name}`, import.meta.url);

/** Copies a member's pretrained parts, and returns it with their places in the folder. */
async function copyPretrained(
  member: ModelSpec,
  position: number,
  { locator }: Source,
  folder: string,
): Promise<ModelSpec> {
  const { encoder, vectors } = member;
  if (vectors) {
    await copyFile(await locator.vectors(vectors), join(folder, 'vectors.txt'));
    return { ...member, vectors: { ...vectors, name: 'vectors.txt' } };
  }
  if (!encoder) return member;
  const from = await locator.encoder(encoder);
  const name = numbered('encoder', position);
  for (const file of modelFiles(from)) {
    await mkdir(dirname(join(folder, name, file)), { recursive: true });
    await copyFile(join(from, file), join(folder, name, file));
  }
  return { ...member, encoder: { ...encoder, name } };
}

/** Writes the ONNX files and their script, if the model has any. Returns what the script needs to know. */
async function writePortable({ model, saved, locator }: Source, members: object[], folder: string) {
  const describe = ({ tokenizer }: Bert, position: number) => ({
    model: `${numbered('model', position)}.onnx`,
    tokenizer: `${numbered('encoder', position)}/tokenizer.json`,
    marks: tokenizer.marks,
  });
  if (model.name === 'bert-crf') {
    const bert = new Bert(await locator.encoder(model.encoder!));
    const { tensors, info: tags } = loadTensors<string[]>(saved[0]);
    await writeFile(join(folder, 'model.onnx'), taggerOnnx(bert, tensors, tags));
    await copyFile(template('tag.py'), join(folder, 'predict.py'));
    return [{ ...describe(bert, 0), tags, window: bertNetwork(bert).window, mostPieces: MOST_PIECES }];
  }
  if (!('head' in members[0])) return undefined;
  const classifiers = members as EncoderClassifier[];
  const described = [];
  for (const [i, classifier] of classifiers.entries()) {
    const { bert, reading } = classifier.encoder;
    const entry = {
      ...describe(bert, i),
      head: `${numbered('head', i)}.onnx`,
      window: reading.windowTokens,
      weight: memberWeights(classifiers)[i],
    };
    const onnx = classifierOnnx(classifier);
    for (const part of ['model', 'head'] as const) await writeFile(join(folder, entry[part]), onnx[part]);
    described.push(entry);
  }
  await copyFile(template('classify.py'), join(folder, 'predict.py'));
  return described;
}

async function writeFolder(source: Source, folder: string): Promise<void> {
  const { model, saved, locator, origin, ...facts } = source;
  const placed: ModelSpec[] = [];
  for (const [i, member] of membersOf(model).entries()) {
    await writeFile(join(folder, weightsFile(i)), saved[i]);
    placed.push(await copyPretrained(member, i, source, folder));
  }
  const members = await new Learners(locator).loadMembers(model, saved);
  const labels = 'tag' in members[0] ? members[0].types : members[0].labels;
  const onnx = await writePortable(source, members, folder);
  const manifest = {
    format: EXPORT_FORMAT,
    ...facts,
    model: model.members ? { ...model, members: placed } : placed[0],
    labels,
    onnx,
  };
  await writeFile(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  await writeFile(join(folder, 'README.md'), modelCard({ ...facts, model }, origin, labels, Boolean(onnx)));
}

/** Writes a folder that needs nothing else, and returns the names in it. */
export async function exportTo(source: Source, path: string, rules: OutputRules = {}): Promise<string[]> {
  let names: string[] = [];
  const write = async (draft: string) => {
    await mkdir(draft);
    await writeFolder(source, draft);
    names = await readdir(draft);
  };
  await writeOutputs([{ path, parts: PARTS, write }], rules);
  return names.sort();
}
