// The final models of runs. Nothing here needs Temporal.
import { existsSync } from 'node:fs';
import type { Device, Precision } from '../base/device.js';
import { InputError } from '../base/errors.js';
import { errorAt } from '../base/messages.js';
import { readSettings, type Settings } from '../base/settings.js';
import type { EvaluateOptions, Evaluation } from '../evaluation/evaluate.js';
import { lossOn, probeOf } from '../export/loss.js';
import { fromFolder } from '../export/open.js';
import { madeFrom } from '../formats/output/path.js';
import type { LoadedModel } from '../inference/model-types.js';
import { openPredictor, type ModelSource } from '../models/load.js';
import { findModel, fromVersion, versionAt } from '../registry/named-models.js';
import { loadRecord } from '../runs/records.js';
import { servicesFor, type Services } from '../runs/services.js';
import { fromRun, type StoredSource } from '../runs/stored-model.js';
import type { Observer } from './events.js';

export interface ModelOptions {
  /** One of a grid's data sets. */
  data?: string;
  /** The smaller model that a run at the effort `best` keeps too. */
  student?: boolean;
  /** int8 predicts faster, or exports at a quarter of the size. It may answer a doubtful text differently. */
  precision?: Precision;
  /** For `exportModel`: one small encoder in fewer bits, for a web page or a function with little room. */
  small?: boolean;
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

/** The `observer` is told what an export in fewer bits loses. */
export async function exportStored(
  services: Services,
  stored: StoredSource,
  folder: string,
  { small, precision, force }: ModelOptions,
  observer: Observer = {},
): Promise<string[]> {
  if (small && precision === 'int8')
    throw new InputError('--small chooses its own precision, so leave out --precision.');
  const { exportTo } = await import('../export/export.js');
  const { screened } = await import('../export/screen-svm.js');
  const { store, settings } = services;
  const whole = await screened(store, stored);
  const { source, comparison } = small
    ? await (await import('./small-model.js')).smallModelOf(services, whole, observer)
    : { source: whole };
  const record = await loadRecord(store, whole.origin.run);
  const probe = record && (await probeOf(store, record, whole));
  // Any rows but the test rows have helped to choose the encoder.
  const encoders = probe?.split === 'test' ? undefined : comparison;
  const measure =
    probe &&
    (async (exported: ModelSource) => ({ ...(await lossOn(probe, encoders ? source : whole, exported)), encoders }));
  const rules = { ...madeFrom(record), force, cache: settings.cache };
  const { files, loss } = await exportTo(source, folder, { ...rules, storage: small ? 'small' : precision, measure });
  if (loss) observer.note?.(loss);
  return files;
}

/** Writes a stored model to a folder, and returns the names in it. */
export async function exportModel(
  model: string,
  folder: string,
  options: ModelOptions = {},
  observer?: Observer,
): Promise<string[]> {
  if (!isStored(model))
    throw new InputError("export takes the start of a run's id, latest or NAME@ALIAS. See: tenfold runs");
  const { settings = readSettings(process.env) } = options;
  return exportStored(servicesFor(settings), await namedSource(model, options), folder, options, observer);
}
