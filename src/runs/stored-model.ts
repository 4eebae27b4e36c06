import { InputError } from '../base/errors.js';
import type { BlobId } from '../base/hash.js';
import { listed } from '../base/messages.js';
import type { ModelSource } from '../models/load.js';
import { unpackModel } from '../models/packed-model.js';
import { findRun, readOutcome, trainsModels } from './records.js';
import { findingsIn, type Findings, type RunReport } from './report/report.js';
import type { Services } from './services.js';

/** What a run says of its model. */
export interface Origin {
  run: string;
  version: string;
  findings: Findings;
}

export type StoredSource = ModelSource & { origin: Origin };

/** A finished run's model. `prefix` is the start of its id, or `latest`. `data` picks one of a grid's data sets. */
export async function finalModelOf(
  services: Services,
  prefix: string,
  data?: string,
  student = false,
): Promise<{ run: string; release: string; data: number; model: BlobId; report: BlobId }> {
  const { store } = services;
  const { id: run, version, specs } = await findRun(services, prefix === 'latest' ? undefined : prefix, trainsModels);
  if (!trainsModels({ specs })) throw new InputError(`Run ${run} only added rows. To get a model: tenfold train FILE`);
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
    throw new InputError(
      `Run ${run} has no student. One comes from tenfold run with --effort best and its own choice of models.`,
    );
  if (!id) throw new InputError(`Run ${run} is from release ${version}, which kept no model. Run its command again.`);
  return { run, release: version, data: position, model: id, report: outcome.report };
}

export async function storedSource({ store, models }: Services, packed: BlobId, origin: Origin): Promise<StoredSource> {
  return { ...unpackModel(await store.get(packed)), locate: models.locate, origin };
}

export async function fromRun(services: Services, prefix: string, name?: string, student?: boolean) {
  const { run, release, data, model, report } = await finalModelOf(services, prefix, name, student);
  const all = findingsIn(await services.store.getJson<RunReport>(report))[data];
  const findings = student
    ? {
        ...all,
        best: all.student ?? all.best,
        student: undefined,
        trust: undefined,
        confused: undefined,
        firstSeed: undefined,
      }
    : all;
  return storedSource(services, model, { run, version: release, findings });
}
