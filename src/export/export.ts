import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checksumsOf } from '../base/checksums.js';
import type { Precision } from '../base/device.js';
import { shortHash } from '../base/hash.js';
import { TASKS } from '../data/tasks/index.js';
import { writeOutputs, type OutputRules } from '../formats/output/file.js';
import { memberWeights } from '../inference/outputs.js';
import { namesOf } from '../inference/predictor.js';
import type { ModelSource } from '../models/load.js';
import { membersOf } from '../models/spec.js';
import type { Origin } from '../runs/stored-model.js';
import { exportMember, type ExportedMember } from './member.js';
import { modelCard } from './model-card.js';
import { EXPORT_FORMAT, fromFolder, MANIFEST } from './open.js';
import { precisionCost, type Probe } from './precision-cost.js';
import { packagesOf, SCRIPTS, writeScripts } from './scripts.js';

type Source = ModelSource & { origin: Origin };

export interface ExportOptions extends OutputRules {
  precision?: Precision;
  /** The rows on which the cost of int8 is measured. */
  probe?: Probe;
}

/** Every name that an export of any model may hold, so that none of an earlier one is left beside a new one. */
const PARTS =
  /^(README\.md|(tenfold|patterns|symbols(-\d+)?)\.json|predict\.(py|mjs)|vectors\.txt|encoder(-\d+)?|trained(-\d+)?\.safetensors|(model|head)(-\d+)?\.onnx)$/;

async function writeFolder(source: Source, folder: string, precision: Precision, probe?: Probe): Promise<void> {
  const { model, saved, locate, origin, trainedOn, privatelyTrainedOn, trainingRows, synonyms, ...facts } = source;
  const members: ExportedMember[] = [];
  for (const position of membersOf(model).keys()) members.push(await exportMember(source, position, folder, precision));
  const specs = members.map(({ spec }) => spec);
  const weights = memberWeights(
    model,
    members.map(({ width }) => width),
  );
  const { heads } = TASKS[facts.task];
  const readers = members.flatMap(({ reading }) => reading?.reader ?? []);
  const hasScripts = readers.length === members.length;
  if (hasScripts) await writeScripts(folder, readers, heads);
  const labels = namesOf(members[0]);
  const manifest = {
    format: EXPORT_FORMAT,
    ...facts,
    hashedSynonyms: synonyms?.map(([key, value]) => [shortHash(key), value]).sort(),
    model: model.members ? { ...model, members: specs } : specs[0],
    precision,
    heads,
    labels,
    tags: members[0].tags,
    members: members.map(({ reading, spec }, i) => ({
      ...reading,
      weight: weights[i],
      closenessWeight: spec.closenessWeight,
    })),
    // The scripts are the user's to edit.
    checksums: await checksumsOf(folder, (name) => !SCRIPTS.includes(name)),
  };
  await writeFile(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  const cost = precision === 'int8' && probe ? await precisionCost(source, await fromFolder(folder), probe) : undefined;
  const packages = hasScripts ? packagesOf(readers) : undefined;
  const card = modelCard({ ...facts, model }, origin, { labels, packages, precision, cost });
  await writeFile(join(folder, 'README.md'), card);
}

/** Writes a folder that needs nothing else, and returns the names in it. */
export async function exportTo(source: Source, path: string, options: ExportOptions = {}): Promise<string[]> {
  const { precision = 'float32', probe, ...rules } = options;
  let names: string[] = [];
  const write = async (draft: string) => {
    await mkdir(draft);
    await writeFolder(source, draft, precision, probe);
    names = await readdir(draft);
  };
  await writeOutputs([{ path, parts: PARTS, write }], rules);
  return names.sort();
}
