// The models that runs hand over. Nothing here needs Temporal.
import { existsSync } from 'node:fs';
import { InputError } from '../base/errors.js';
import { readSettings, type Settings } from '../base/settings.js';
import { madeFrom } from '../data/output-path.js';
import { errorAt } from '../data/problems.js';
import type { EvaluateOptions, Evaluation } from '../deploy/evaluate.js';
import { predictorOn } from '../deploy/on-device.js';
import { probeOf } from '../deploy/precision-cost.js';
import type { LoadedModel } from '../deploy/predictor.js';
import { fromFolder, fromRun, fromVersion, type ModelSource } from '../deploy/source.js';
import { servicesFor } from '../planning/services.js';
import type { Device, Precision } from '../spec/engine.js';
import { findModel, versionAt } from '../tracking/named-models.js';
import { loadRecord } from '../tracking/runs.js';

export interface ModelOptions {
  /** One of a grid's data sets. */
  data?: string;
  /** The smaller model that a run at the effort `best` hands over too. */
  student?: boolean;
  /** int8 predicts faster, or exports at a quarter of the size. It may answer a doubtful text differently. */
  precision?: Precision;
  /** For `loadModel`: what its networks compute on. The default is the CPU. */
  device?: Device;
  /** For `exportModel`: write into a folder that is not empty, or over an export that has changed. */
  force?: boolean;
  settings?: Settings;
}

const isStored = (model: string) => /^(latest|[\da-f]{1,12}|[\w-]+@[\w-]+)$/.test(model);

async function storedSource(model: string, { data, student, settings = readSettings(process.env) }: ModelOptions) {
  const services = servicesFor(settings);
  const [name, mark] = model.split('@');
  if (mark && student) throw new InputError('--student is for a run. A named model holds only the best one.');
  return mark
    ? fromVersion(services, versionAt(await findModel(services.store, name), mark))
    : fromRun(services, model, data, student);
}

export async function sourceOf(model: string, options: ModelOptions): Promise<ModelSource> {
  if (existsSync(model)) return fromFolder(model);
  if (isStored(model)) return storedSource(model, options);
  throw errorAt(
    model,
    undefined,
    'this is neither an exported folder nor a run; give one of those, latest or NAME@ALIAS first',
  );
}

/** `model` is an exported folder, the start of a run's id, `latest`, `NAME@ALIAS` or `NAME@VERSION`. */
export async function loadModel(model: string, options: ModelOptions = {}): Promise<LoadedModel> {
  return predictorOn(await sourceOf(model, options), options);
}

/** Scores such a model on a labelled file. */
export async function evaluateModel(
  model: string,
  file: string,
  options: ModelOptions & EvaluateOptions = {},
): Promise<Evaluation> {
  const { evaluate } = await import('../deploy/evaluate.js');
  return evaluate(await sourceOf(model, options), file, options);
}

/** Writes a stored model to a folder, and returns the names in it. */
export async function exportModel(model: string, folder: string, options: ModelOptions = {}): Promise<string[]> {
  if (!isStored(model))
    throw new InputError("export takes the start of a run's id, latest or NAME@ALIAS. See: tenfold runs");
  const { exportTo } = await import('../deploy/export.js');
  const { force, precision, settings = readSettings(process.env) } = options;
  const { screened } = await import('../deploy/screen-svm.js');
  const { store } = servicesFor(settings);
  const source = await screened(store, await storedSource(model, options));
  const record = await loadRecord(store, source.origin.run);
  const probe = precision === 'int8' && record ? await probeOf(store, record, source.origin) : undefined;
  return exportTo(source, folder, { ...madeFrom(record), force, cache: settings.cache, precision, probe });
}
