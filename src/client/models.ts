// The models that runs hand over. Nothing here needs Temporal.
import { existsSync } from 'node:fs';
import type { Device, Precision } from '../base/device.js';
import { InputError } from '../base/errors.js';
import { errorAt } from '../base/messages.js';
import { readSettings, type Settings } from '../base/settings.js';
import type { EvaluateOptions, Evaluation } from '../evaluation/evaluate.js';
import { fromFolder } from '../export/open.js';
import { probeOf } from '../export/precision-cost.js';
import { madeFrom } from '../formats/output/path.js';
import type { LoadedModel } from '../inference/predictor.js';
import { openPredictor, type ModelSource } from '../models/load.js';
import { findModel, fromVersion, versionAt } from '../registry/named-models.js';
import { loadRecord } from '../runs/records.js';
import { servicesFor } from '../runs/services.js';
import { fromRun } from '../runs/stored-model.js';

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

async function namedSource(model: string, { data, student, settings = readSettings(process.env) }: ModelOptions) {
  const services = servicesFor(settings);
  const [name, mark] = model.split('@');
  if (mark && student) throw new InputError('--student is for a run. A named model holds only the best one.');
  return mark
    ? fromVersion(services, versionAt(await findModel(services.store, name), mark))
    : fromRun(services, model, data, student);
}

export async function sourceOf(model: string, options: ModelOptions): Promise<ModelSource> {
  if (existsSync(model)) return fromFolder(model);
  if (isStored(model)) return namedSource(model, options);
  throw errorAt(
    model,
    undefined,
    'this is neither an exported folder nor a run; give one of those, latest or NAME@ALIAS first',
  );
}

/** `model` is an exported folder, the start of a run's id, `latest`, `NAME@ALIAS` or `NAME@VERSION`. */
export async function loadModel(model: string, options: ModelOptions = {}): Promise<LoadedModel> {
  return openPredictor(await sourceOf(model, options), options);
}

/** Scores such a model on a labelled file. */
export async function evaluateModel(
  model: string,
  file: string,
  options: ModelOptions & EvaluateOptions = {},
): Promise<Evaluation> {
  const { evaluate } = await import('../evaluation/evaluate.js');
  const source = await sourceOf(model, options);
  return evaluate(source, file, { ...options, knownColumns: source.textColumns });
}

/** Writes a stored model to a folder, and returns the names in it. */
export async function exportModel(model: string, folder: string, options: ModelOptions = {}): Promise<string[]> {
  if (!isStored(model))
    throw new InputError("export takes the start of a run's id, latest or NAME@ALIAS. See: tenfold runs");
  const { exportTo } = await import('../export/export.js');
  const { force, precision, settings = readSettings(process.env) } = options;
  const { screened } = await import('../export/screen-svm.js');
  const { store } = servicesFor(settings);
  const source = await screened(store, await namedSource(model, options));
  const record = await loadRecord(store, source.origin.run);
  const probe = precision === 'int8' && record ? await probeOf(store, record, source.origin) : undefined;
  return exportTo(source, folder, { ...madeFrom(record), force, cache: settings.cache, precision, probe });
}
