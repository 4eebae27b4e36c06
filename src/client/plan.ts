import { resolve } from 'node:path';
import { labelNames } from '../augmenters/label-names.js';
import { candidateCount, wantedCounts } from '../augmenters/lambada/counts.js';
import { InputError, unlessMissing } from '../base/errors.js';
import { hashFiles, hashOf } from '../base/hash.js';
import { VERSION } from '../base/version.js';
import { assertUsable, checkDatasets } from '../data/check.js';
import { readDatasets, type Dataset } from '../data/dataset.js';
import { USER, type Labelled } from '../data/example.js';
import { readLabelNames } from '../data/label-names-file.js';
import { formatCount, LIMITS } from '../data/limits.js';
import { counted, place } from '../data/problems.js';
import { planOutput } from '../data/write-augmented.js';
import { labelsIn } from '../models/classifiers/classifier.js';
import type { ModelCache } from '../nn/pretrained/model-cache.js';
import { DEFAULT_RULE_SETTINGS, isRecipe, isRule } from '../spec/augmenters.js';
import { MODELS } from '../spec/models.js';
import type { Command, Options } from '../spec/options.js';
import { DEFAULT_GENERATOR, SENTENCE_ENCODER } from '../spec/pretrained.js';
import type { ModelSpec, RunSpec, Sample } from '../spec/run-spec.js';
import { STEPS } from '../spec/steps.js';
import type { Store } from '../store/store.js';
import type { RunRecord } from '../tracking/runs.js';
import { choose, type Choices } from './choices.js';
import { estimateSeconds } from './estimate.js';
import { drawSamples, type DrawnSample, type Parts } from './samples.js';

export interface Plan {
  record: RunRecord;
  dataset: Dataset;
  /** Roughly, on two cores. */
  seconds: number;
}

interface Planner {
  store: Store;
  models: ModelCache;
  note: (message: string) => void;
}

/** Reads and checks the files. Rows that Tenfold added earlier neither train nor are scored. */
async function readFiles(
  file: string,
  options: Options,
  note: Planner['note'],
): Promise<{ dataset: Dataset; files: Parts }> {
  const { train, dev, test } = await readDatasets(file, options);
  const own = (dataset: Dataset) => {
    const rows = dataset.examples.filter(({ origin }) => origin === USER);
    const added = dataset.examples.length - rows.length;
    if (added > 0) note(`${place(dataset.path)}: left out ${counted(added, 'row')} that Tenfold added earlier.`);
    return rows;
  };
  const report = checkDatasets({ train, dev, test });
  assertUsable(report);
  for (const sentence of train.detected) note(sentence);
  for (const { severity, message } of report.problems) note(`${severity}: ${message}`);
  const files = { train: own(train), dev: dev && own(dev), test: test && own(test) };
  if (files.train.length === 0)
    throw new InputError(`${place(file)}: every row was added by Tenfold; give your own rows`);
  return { dataset: train, files };
}

/** Fixes every pretrained model and vectors file that the choices need. */
async function pinModels(command: Command, { models, augmenters }: Choices, options: Options, cache: ModelCache) {
  const specs: ModelSpec[] = [];
  for (const name of models) {
    const { encoder } = MODELS[name];
    if (command === 'augment' && augmenters[0] !== 'lambada-paper') specs.push({ name });
    else if (name === 'bilstm-crf' && options.vectors) {
      const revision = await unlessMissing(hashFiles([options.vectors]));
      if (!revision) throw new InputError(`--vectors ${options.vectors}: there is no such file`);
      specs.push({ name, vectors: { name: resolve(options.vectors), revision } });
    } else specs.push({ name, encoder: encoder ? await cache.pin(options.encoder ?? encoder, 'encoder') : undefined });
  }
  if (!augmenters.some(isRecipe)) return { models: specs };
  const generator = await cache.pin(options.generator ?? DEFAULT_GENERATOR, 'generator');
  const judge = augmenters.includes('lambada')
    ? await cache.pin(options.encoder ?? SENTENCE_ENCODER, 'encoder')
    : undefined;
  return { models: specs, lambada: { generator, judge } };
}

function checkSizes(samples: DrawnSample[], { augmenters }: Choices, { perClass }: Options): void {
  for (const { train } of samples) {
    if (train.length > LIMITS.trainingRows) {
      const limit = formatCount(LIMITS.trainingRows);
      throw new InputError(
        `${counted(train.length, 'training row')} are over the limit of ${limit}; draw fewer with --shots`,
      );
    }
    if (train.every(({ label, spans }) => label === undefined && spans?.length === 0)) {
      throw new InputError(
        `No mention is among the ${counted(train.length, 'sentence')} of a training sample; give more rows or --shots`,
      );
    }
    for (const recipe of augmenters.filter(isRecipe)) {
      const count = candidateCount(wantedCounts(train as Labelled[], recipe, perClass), recipe);
      if (count === 0) throw new InputError('--per-class asks for no rows');
      if (count <= LIMITS.candidates) continue;
      throw new InputError(
        `--per-class needs ${counted(count, 'candidate')}, over the limit of ${formatCount(LIMITS.candidates)}`,
      );
    }
  }
}

/** Checks everything that can be checked without computing, stores the inputs, and resolves the spec. */
export async function planRun(
  command: Command,
  file: string,
  options: Options,
  { store, models, note }: Planner,
): Promise<Plan> {
  const { dataset, files } = await readFiles(file, options, note);
  const { task } = dataset;
  const output = command === 'augment' ? resolve(await planOutput(dataset, options.output)) : undefined;
  const labels = task === 'ner' ? [] : labelsIn(files.train as Labelled[]);
  const givenNames =
    options.labelNames === undefined ? new Map<string, string>() : await readLabelNames(options.labelNames);
  if (options.labelNames !== undefined && !labels.some((label) => givenNames.has(label))) {
    throw new InputError(`${place(options.labelNames)}: names none of the labels of ${place(file)}`);
  }
  const choices = choose(command, options, { task, labels, named: labelNames(labels, givenNames).size > 0 });
  choices.notes.forEach(note);
  const choosing = choices.models.length * choices.augmenters.length > 1;
  const { samples: drawn, ...sources } = drawSamples(command, task, files, options, choosing);
  checkSizes(drawn, choices, options);

  const pinned = await pinModels(command, choices, options, models);
  const { perClass, p = DEFAULT_RULE_SETTINGS.p, copies = DEFAULT_RULE_SETTINGS.copies } = options;
  const samples: Sample[] = [];
  for (const { train, dev, test, ...sample } of drawn) {
    const parts = {
      train: await store.putJson(train),
      dev: dev && (await store.putJson(dev)),
      test: test && (await store.putJson(test)),
    };
    samples.push({ ...sample, ...parts });
  }
  const spec: RunSpec = {
    command,
    task,
    samples,
    ...sources,
    models: pinned.models,
    augmenters: choices.augmenters,
    names: await store.putJson([...givenNames]),
    lambada: pinned.lambada && {
      ...pinned.lambada,
      epochs: options.generatorEpochs,
      perClass: Array.isArray(perClass) ? await store.putJson(perClass) : perClass,
    },
    rules: choices.augmenters.some(isRule) ? (options.tune ? 'tuned' : { p, copies }) : undefined,
  };
  const record: RunRecord = {
    id: hashOf([spec, STEPS]).slice(0, 12),
    started: new Date().toISOString(),
    version: VERSION,
    file: resolve(file),
    fileHash: dataset.hash,
    options: { ...options, output },
    spec,
  };
  return { record, dataset, seconds: estimateSeconds(spec, drawn, perClass) };
}
