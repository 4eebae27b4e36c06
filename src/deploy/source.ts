// Where a model to predict with or to export comes from: a run in the store, or an exported folder.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { assertUnchanged, type Checksums } from '../base/checksums.js';
import { InputError } from '../base/errors.js';
import { listed } from '../data/printable.js';
import { errorAt } from '../data/problems.js';
import { fromDisk } from '../data/source.js';
import { taskOf, unpackModel, type ModelFacts, type PackedModel } from '../models/packed-model.js';
import type { Locate } from '../models/pretrained.js';
import type { Services } from '../planning/services.js';
import { membersOf, type BlobId } from '../spec/run-spec.js';
import type { Version } from '../tracking/named-models.js';
import { findingsIn, type Findings, type RunReport } from '../tracking/report.js';
import { findRun, readOutcome } from '../tracking/runs.js';

export const MANIFEST = 'tenfold.json';
export const EXPORT_FORMAT = 3;

/** What a run says of its model. */
export interface Origin {
  run: string;
  version: string;
  findings: Findings;
}

/** In it, the name of each pretrained part is a path within the folder. */
export interface Manifest extends ModelFacts {
  format: number;
  /** Exports of release 0.3.0 and earlier have none. */
  checksums?: Checksums;
}

export interface ModelSource extends PackedModel {
  locate: Locate;
}

/** The name of a member's file or folder: `model`, `model-2` and so on. */
export const numbered = (name: string, member: number) => (member === 0 ? name : `${name}-${member + 1}`);
export const weightsFile = (member: number) => `${numbered('trained', member)}.safetensors`;

export async function fromFolder(folder: string): Promise<ModelSource> {
  const path = join(folder, MANIFEST);
  if (!existsSync(path))
    throw errorAt(
      folder,
      undefined,
      `this is no exported model, as it has no ${MANIFEST}; make one with tenfold export`,
    );
  let manifest: Manifest;
  try {
    manifest = JSON.parse(await readFile(path, 'utf8')) as Manifest;
    membersOf(manifest.model);
  } catch {
    throw errorAt(path, undefined, 'the file is damaged; export the model again');
  }
  if (manifest.format > EXPORT_FORMAT)
    throw errorAt(folder, undefined, 'a later release of Tenfold exported this; upgrade to open it');
  const within = async ({ name }: { name: string }) => {
    const part = join(folder, name);
    if (!existsSync(part)) throw errorAt(part, undefined, 'this part of the model is missing; copy the whole folder');
    await assertUnchanged(folder, name, manifest.checksums ?? {}, 'copy or export the model again');
    return part;
  };
  const files = await Promise.all(membersOf(manifest.model).map((_, i) => within({ name: weightsFile(i) })));
  const saved = await Promise.all(files.map((file) => fromDisk(file, readFile(file))));
  return { ...manifest, task: taskOf(manifest), saved, locate: within };
}

/** A finished run's model. `prefix` is the start of its id, or `latest`. `data` picks one of a grid's data sets. */
export async function handedOver(
  services: Services,
  prefix: string,
  data?: string,
  student = false,
): Promise<{ run: string; release: string; data: number; model: BlobId; report: BlobId }> {
  const { store } = services;
  const { id: run, version, specs } = await findRun(services, prefix === 'latest' ? undefined : prefix, 'run');
  if (specs[0].command === 'augment')
    throw new InputError(`Run ${run} only added rows. To get a model: tenfold run FILE`);
  const outcome = await readOutcome(store, run);
  if (outcome?.state !== 'finished')
    throw new InputError(`Run ${run} has not finished. To go on: tenfold resume ${run}`);
  const names = specs.map((spec) => spec.data ?? '');
  const position = data === undefined && specs.length === 1 ? 0 : names.indexOf(data!);
  if (position < 0)
    throw new InputError(
      names[0]
        ? `Name one of the data sets of run ${run} with --data: ${listed(names)}`
        : '--data is for the data sets of a grid',
    );
  const id = (student ? outcome.students : outcome.models)?.[position];
  if (!id && student)
    throw new InputError(`Run ${run} has no student. One comes with --effort best and its own choice of models.`);
  if (!id)
    throw new InputError(`Run ${run} is from release ${version}, which handed over no model. Run its command again.`);
  return { run, release: version, data: position, model: id, report: outcome.report };
}

async function sourceOf(
  { store, models }: Services,
  packed: BlobId,
  origin: Origin,
): Promise<ModelSource & { origin: Origin }> {
  return { ...unpackModel(await store.get(packed)), locate: models.locate, origin };
}

export async function fromRun(services: Services, prefix: string, name?: string, student?: boolean) {
  const { run, release, data, model, report } = await handedOver(services, prefix, name, student);
  const all = findingsIn(await services.store.getJson<RunReport>(report))[data];
  const findings = student
    ? { ...all, best: all.student ?? all.best, student: undefined, trust: undefined, confused: undefined }
    : all;
  return sourceOf(services, model, { run, version: release, findings });
}

export async function fromVersion(services: Services, { run, release, packed, findings }: Version) {
  return sourceOf(services, packed, { run, version: release, findings: await services.store.getJson(findings) });
}
