// `export --small`: of a blend's encoders, the small one that does best. It was trained as a member, so the run's stored
// steps give its answers on the held-out rows, from which it gets a calibration of its own.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { localRunner, stepsInProcess } from '../activities/local-runner.js';
import { sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { chooseModel, type ModelComparison } from '../evaluation/choose-model.js';
import { MODELS } from '../models/index.js';
import { membersOf, type ModelSpec } from '../models/spec.js';
import { weightFiles } from '../nn/pretrained/model-files.js';
import { methodAt, methodsOf, methodTitle } from '../pipelines/cells.js';
import { SampleSteps } from '../pipelines/sample-steps.js';
import { loadHeld } from '../pipelines/steps/trust-steps.js';
import { packageMethod } from '../pipelines/train.js';
import { loadRecord, saveRun } from '../runs/records.js';
import type { Trust } from '../runs/report/report.js';
import type { Services } from '../runs/services.js';
import { storedSource, type StoredSource } from '../runs/stored-model.js';
import type { Observer } from './events.js';

/** An encoder with over this many times the weights of the smallest is no candidate. */
const MOST_TIMES_SMALLEST = 2;

async function bytesOfEncoder({ encoder }: ModelSpec, { locate }: StoredSource): Promise<number> {
  if (!encoder) return 0;
  const folder = await locate(encoder, 'encoder');
  return sum(weightFiles(folder).map((file) => statSync(join(folder, file)).size));
}

/** For each small network among the members: the blend of that one and of the members that have none. */
async function candidatesOf(source: StoredSource): Promise<ModelSpec[]> {
  const { model } = source;
  const networks = membersOf(model).filter(({ name }) => !MODELS[name].script);
  if (networks.length < 2) return [];
  const others = membersOf(model).filter((member) => !networks.includes(member));
  // It takes the weight of all the networks, so that the others count as much as before.
  const weight = sum(networks.map((network) => network.weight ?? 1));
  const sizes = await pMap(networks, (network) => bytesOfEncoder(network, source));
  return networks
    .filter((_, i) => sizes[i] <= MOST_TIMES_SMALLEST * Math.min(...sizes))
    .map((network) => ({ ...model, members: [{ ...network, weight }, ...others] }));
}

/** It stores nothing, and asks no large model. A model with one network comes back as it is. */
export async function smallModelOf(
  shared: Services,
  source: StoredSource,
  { progress }: Observer,
): Promise<{ source: StoredSource; comparison?: ModelComparison }> {
  const candidates = await candidatesOf(source);
  if (candidates.length === 0) return { source };
  const { run, findings } = source.origin;
  const services = { ...shared, store: shared.store.sandbox() };
  const { store } = services;
  const record = await loadRecord(store, run);
  if (!record)
    throw new InputError(
      `--small needs the rows of run ${run}, which is deleted. Train again, or use --precision int8.`,
    );
  await saveRun(store, { ...record, specs: record.specs.map((spec) => ({ ...spec, maxRequests: 0 })) });

  const { execute, release } = stepsInProcess(services, progress);
  const runner = localRunner(services, execute);
  const data = record.specs.findIndex((spec) => spec.data === findings.data);
  const { peers, spec, ...final } = (await runner.records.loadFinal(run, data))!;
  const at = methodsOf(spec).find((each) => methodTitle(methodAt(spec, each)) === methodTitle(findings.best))!;
  async function packaged(model: ModelSpec) {
    const models = spec.models.with(at.model, { ...spec.models[at.model], ...model });
    const steps = new SampleSteps(runner, { ...final, spec: { ...spec, models } }, 1);
    const made = await steps.restarting(() => packageMethod(steps, peers, at));
    return { ...made, held: await loadHeld(store, made.held) };
  }
  const [whole, ...smaller] = await pMap([source.model, ...candidates], packaged, { concurrency: 1 }).finally(release);

  const { best, comparison } = chooseModel(
    spec.task,
    whole.held,
    smaller.map(({ held }) => held),
  );
  const trust = await store.getJson<Trust>(smaller[best].trust);
  const origin = { ...source.origin, findings: { ...findings, trust } };
  return { source: await storedSource(services, smaller[best].model, origin), comparison };
}
