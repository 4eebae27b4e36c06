import { copyFile, mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { checksumsOf } from '../base/checksums.js';
import { writeOutputs, type OutputRules } from '../data/output-file.js';
import { Transformer } from '../models/encoders/transformer.js';
import { MOST_PIECES } from '../models/encoders/word-pieces.js';
import { loadMembers } from '../models/load.js';
import { memberWeights, type Model } from '../models/model.js';
import { Pretrained } from '../models/pretrained.js';
import { modelFiles } from '../nn/pretrained/model-files.js';
import { readSentenceConfig } from '../nn/pretrained/sentence-config.js';
import { TOKENIZER_FILE, tokenizerDefinition } from '../nn/pretrained/tokenizer.js';
import { membersOf, type ModelSpec } from '../spec/run-spec.js';
import { modelCard } from './model-card.js';
import { classifierOnnx, taggerOnnx } from './portable.js';
import { namesOf } from './predictor.js';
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
  { locate }: Source,
  folder: string,
): Promise<ModelSpec> {
  const { encoder, vectors } = member;
  if (vectors) {
    await copyFile(await locate(vectors, 'vectors'), join(folder, 'vectors.txt'));
    return { ...member, vectors: { ...vectors, name: 'vectors.txt' } };
  }
  if (!encoder) return member;
  const from = await locate(encoder, 'encoder');
  const name = numbered('encoder', position);
  const files = modelFiles(from, 'encoder', encoder);
  for (const file of files) {
    await mkdir(dirname(join(folder, name, file)), { recursive: true });
    await copyFile(join(from, file), join(folder, name, file));
  }
  // Other runtimes read this file alone.
  const { lowerCase } = readSentenceConfig(from, encoder);
  if (lowerCase || !files.includes(TOKENIZER_FILE)) {
    await writeFile(join(folder, name, TOKENIZER_FILE), JSON.stringify(tokenizerDefinition(from, lowerCase)));
  }
  return { ...member, encoder: { ...encoder, name } };
}

/** Writes the ONNX files and their script, if the model has any. Returns what the script needs to know. */
async function writePortable(model: ModelSpec, members: Model[], folder: string) {
  const networks = members.flatMap(({ network }) =>
    network?.encoder instanceof Transformer && !network.nearest ? network : [],
  );
  if (networks.length < members.length) return undefined;
  const weights = memberWeights(
    model,
    networks.map(({ encoder }) => encoder.width),
  );
  const described = [];
  for (const [i, network] of networks.entries()) {
    const { tags, parameters } = network;
    const encoder = network.encoder as Transformer;
    const files = { model: `${numbered('model', i)}.onnx`, tokenizer: `${numbered('encoder', i)}/tokenizer.json` };
    const { prompt, gap, windowTokens } = encoder.reading;
    const entry = { ...files, marks: encoder.bert.tokenizer.marks, prompt };
    if (tags.length > 0) {
      await writeFile(join(folder, files.model), taggerOnnx(encoder.bert, parameters, tags));
      described.push({ ...entry, tags, window: encoder.window, mostPieces: MOST_PIECES });
      continue;
    }
    const head = `${numbered('head', i)}.onnx`;
    const onnx = classifierOnnx(network, encoder);
    await writeFile(join(folder, files.model), onnx.model);
    await writeFile(join(folder, head), onnx.head);
    described.push({ ...entry, head, gap, window: windowTokens, weight: weights[i] });
  }
  await copyFile(template(networks[0].tags.length > 0 ? 'tag.py' : 'classify.py'), join(folder, 'predict.py'));
  return described;
}

async function writeFolder(source: Source, folder: string): Promise<void> {
  const { model, saved, locate, origin, privatelyTrainedOn, ...facts } = source;
  const placed: ModelSpec[] = [];
  for (const [i, member] of membersOf(model).entries()) {
    await writeFile(join(folder, weightsFile(i)), saved[i]);
    placed.push(await copyPretrained(member, i, source, folder));
  }
  const members = await loadMembers(model, saved, new Pretrained(locate));
  const labels = namesOf(members[0]);
  const onnx = await writePortable(model, members, folder);
  const manifest = {
    format: EXPORT_FORMAT,
    ...facts,
    model: model.members ? { ...model, members: placed } : placed[0],
    labels,
    onnx,
    // The script is the user's to edit.
    checksums: await checksumsOf(folder, (name) => name !== 'predict.py'),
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
