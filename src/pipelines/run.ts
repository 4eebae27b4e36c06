// The pipeline of `run`: score every method on every sample, compare them, and package each data set's best.
import pMap from 'p-map';
import { FAILURES } from '../base/step.js';
import type { Cell, MethodIndex, SampleAddress } from './cells.js';
import type { Packages, Part, PipelineInput, Runner } from './runner.js';
import { SampleSteps } from './sample-steps.js';
import type { Outcome } from './spec.js';
import { packageMethod, publish, scoreMethod } from './train.js';

type SamplePart = PipelineInput & { address: SampleAddress; after?: MethodIndex };

const isAfter = (a: MethodIndex, b: MethodIndex) => (a.augmenter - b.augmenter || a.model - b.model) > 0;

/** The unfinished cells of one sample. One that fails is recorded, and the others go on. */
export const samplePart: Part<SamplePart, void> = {
  name: 'sampleWorkflow',
  async run(runner, input) {
    const { run, address, concurrency, after } = input;
    const { left, ...sample } = await runner.records.loadSample(run, address);
    const steps = new SampleSteps(runner, sample, concurrency);
    const failed = (error: unknown): Cell => {
      const failure = runner.failureOf(error);
      if (!failure || failure.type === FAILURES.diskFull) throw error;
      return { failure };
    };
    for (const method of left.filter((each) => !after || isAfter(each, after))) {
      const cell = await steps.restarting(() => scoreMethod(steps, method)).catch(failed);
      await runner.records.recordCell(run, { ...address, ...method }, cell);
      if (!runner.history?.isLong()) continue;
      await steps.discard();
      await runner.history.continueWith({ ...input, after: method });
    }
    await steps.discard();
  },
};

/** The final model of one data set, and its student if it has one. */
export const packagePart: Part<PipelineInput & { data: number; best: MethodIndex }, Packages> = {
  name: 'packageWorkflow',
  async run(runner, { run, data, best, concurrency }) {
    const found = await runner.records.loadFinal(run, data);
    if (!found) return {};
    const { peers, ...final } = found;
    const { student, register } = final.spec;
    const steps = new SampleSteps(runner, final, concurrency);
    const packaged = (at: MethodIndex) => steps.restarting(() => packageMethod(steps, peers, at));
    const packages = { best: await packaged(best), student: student && (await packaged(student)), register };
    await steps.discard();
    return packages;
  },
};

/** `from` is the position of the first sample to look at. */
export async function runPipeline(runner: Runner, input: PipelineInput & { from?: number }): Promise<Outcome> {
  const { run, concurrency } = input;
  for (let from = input.from ?? 0; ;) {
    const { samples, next } = await runner.records.nextSamples(run, from);
    const score = (address: SampleAddress) =>
      runner.child(samplePart, `${address.data}/${address.sample}`, { run, concurrency, address });
    await pMap(samples, score, { concurrency });
    if (next === undefined) break;
    from = next;
    await runner.history?.continueWith({ ...input, from });
  }

  const summary = await runner.records.summarise(run);
  if ('failure' in summary) return { state: 'failed', ...summary.failure };
  const packages: Packages[] = [];
  for (const [data, best] of summary.best.entries())
    packages.push(await runner.child(packagePart, `${data}/best`, { run, concurrency, data, best }));
  return publish(runner, run, summary.report, packages);
}
