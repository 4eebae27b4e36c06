import type { BlobId, Cell, RunSpec } from '../spec/run-spec.js';
import { buildReport } from '../tracking/build-report.js';
import { augmentingActivities } from './augmenting.js';
import { createLearners } from './learners.js';
import { trainingActivities } from './training.js';
import type { Workbench } from './workbench.js';

/** The activities that may hold a thread for long. They run in the compute process. */
export function computeActivities(bench: Workbench) {
  const { store, steps, progress } = bench;
  const learners = createLearners(bench.models);
  return {
    ...trainingActivities(bench, learners),
    ...augmentingActivities(bench, learners),
    /** `cells` has a list for each sample of the spec. */
    summarise: (inputs: { spec: RunSpec; cells: Cell[][] }): Promise<{ report: BlobId }> =>
      steps.once('summarise', inputs, progress, async () => ({
        report: await store.putJson(await buildReport(store, inputs.spec, inputs.cells)),
      })),
  };
}

export type ComputeActivities = ReturnType<typeof computeActivities>;
