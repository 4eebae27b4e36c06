import { existsSync } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { checksumsOf } from '../base/checksums.js';
import { shortHash } from '../base/hash.js';
import { errorAt } from '../base/messages.js';
import { TASKS } from '../data/tasks/index.js';
import { writeOutputs, type OutputRules } from '../formats/output/file.js';
import { memberWeights } from '../inference/outputs.js';
import { namesOf } from '../inference/predictor.js';
import type { ModelSource } from '../models/load.js';
import { membersOf } from '../models/spec.js';
import type { StoredSource } from '../runs/stored-model.js';
import type { Loss } from './loss.js';
import { exportMember, filesOf, type ExportedMember } from './member.js';
import { lossNote, modelCard } from './model-card.js';
import { PACKAGE_FILES, writePackage } from './npm-package.js';
import { EXPORT_FORMAT, fromFolder } from './open.js';
import { needsOnnx, writePython } from './python.js';
import { MANIFEST, WASM_FILE } from './runtime/names.js';
import type { Storage } from './weights.js';

export interface ExportOptions extends OutputRules {
  storage?: Storage;
  /** Measures what an export in fewer bits loses. */
  measure?: (exported: ModelSource) => Promise<Loss>;
}

/** Every name that an export of any model may hold, so that none of an earlier one is left beside a new one. */
const PARTS =
  /^(README\.md|(tenfold|package|patterns|symbols(-\d+)?)\.json|predict\.(py|mjs)|(index|runtime)\.js|index\.d\.ts|onnxruntime\.wasm\.gzip|vectors\.txt|encoder(-\d+)?|trained(-\d+)?\.safetensors|(model|head)(-\d+)?\.onnx)$/;

/** They are the user's to edit, and so have no checksum. */
const CODE = ['predict.py', 'predict.mjs', ...PACKAGE_FILES];

async function writeCode(folder: string, name: string, { task }: StoredSource, members: ExportedMember[]) {
  const readers = members.map(({ reading }) => reading!.reader);
  await writePython(folder, readers, TASKS[task].heads);
  const files = [...new Set(members.flatMap(filesOf)), ...(needsOnnx(readers) ? [WASM_FILE] : [])];
  await writePackage(folder, { name, task, labels: members[0].labels, tags: members[0].tags, files });
}

/** Returns what it loses, in words. */
async function writeFolder(source: StoredSource, folder: string, name: string, options: ExportOptions) {
  const { storage = 'float32', measure } = options;
  const { model, saved, locate, origin, trainedOn, privatelyTrainedOn, trainingRows, synonyms, ...facts } = source;
  const members: ExportedMember[] = [];
  for (const position of membersOf(model).keys()) members.push(await exportMember(source, position, folder, storage));
  const specs = members.map(({ spec }) => spec);
  const weights = memberWeights(
    model,
    members.map(({ width }) => width),
  );
  const hasCode = members.every(({ reading }) => reading);
  if (hasCode) await writeCode(folder, name, source, members);
  const labels = namesOf(members[0]);
  const manifest = {
    format: EXPORT_FORMAT,
    ...facts,
    hashedSynonyms: synonyms?.map(([key, value]) => [shortHash(key), value]).sort(),
    model: model.members ? { ...model, members: specs } : specs[0],
    precision: storage,
    heads: TASKS[facts.task].heads,
    labels,
    tags: members[0].tags,
    members: members.map(({ reading, spec }, i) => ({
      ...reading,
      weight: weights[i],
      closenessWeight: spec.closenessWeight,
    })),
    checksums: await checksumsOf(folder, (file) => !CODE.includes(file)),
  };
  await writeFile(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  const loss =
    storage === 'float32' ? undefined : lossNote(facts.task, storage, await measure?.(await fromFolder(folder)));
  await writeFile(join(folder, 'README.md'), modelCard({ ...facts, model }, origin, { labels, hasCode, loss }));
  return loss;
}

/** `--force` replaces an export's parts, and a project's own files have some of their names. */
function assertNoProject(path: string): void {
  const has = (name: string) => existsSync(join(path, name));
  const own = PACKAGE_FILES.find(has);
  if (own && !(has(MANIFEST) && has('runtime.js')))
    throw errorAt(join(path, own), undefined, 'an export would write over this file; give it a folder of its own');
}

/** Writes a folder that needs nothing else. It returns the names in it, and what it loses if it has fewer bits. */
export async function exportTo(source: StoredSource, path: string, options: ExportOptions = {}) {
  assertNoProject(path);
  const written: { files: string[]; loss?: string } = { files: [] };
  const write = async (draft: string) => {
    await mkdir(draft);
    written.loss = await writeFolder(source, draft, basename(resolve(path)), options);
    written.files = (await readdir(draft)).sort();
  };
  await writeOutputs([{ path, parts: PARTS, write }], options);
  return written;
}
