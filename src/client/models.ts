// The models that runs hand over. Nothing here needs Temporal.
import { existsSync } from 'node:fs';
import { InputError } from '../base/errors.js';
import { readSettings, type Settings } from '../base/settings.js';
import { errorAt } from '../data/problems.js';
import { predictorOf, type LoadedModel } from '../deploy/predictor.js';
import { fromFolder, fromRun } from '../deploy/source.js';
import { servicesFor } from './services.js';

export interface ModelOptions {
  /** One of a grid's data sets. */
  data?: string;
  settings?: Settings;
}

const isRun = (model: string) => /^(latest|[\da-f]{1,12})$/.test(model);

function runSource(run: string, { data, settings = readSettings(process.env) }: ModelOptions) {
  const { store, models } = servicesFor(settings);
  return fromRun(store, models, run, data);
}

/** `model` is an exported folder, the start of a run's id, or `latest`. */
export async function loadModel(model: string, options: ModelOptions = {}): Promise<LoadedModel> {
  if (existsSync(model)) return predictorOf(await fromFolder(model));
  if (isRun(model)) return predictorOf(await runSource(model, options));
  throw errorAt(
    model,
    undefined,
    'this is neither an exported folder nor a run; give one of those, or latest, before the texts',
  );
}

/** Writes the model of a run to a new folder, and returns the names in it. */
export async function exportModel(run: string, folder: string, options: ModelOptions = {}): Promise<string[]> {
  if (!isRun(run)) throw new InputError("export takes the start of a run's id, or latest. See: tenfold runs");
  const { exportTo } = await import('../deploy/export.js');
  return exportTo(await runSource(run, options), folder);
}
