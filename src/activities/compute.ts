import { registerRun, type Registering } from '../deploy/promotion.js';
import { planFiring } from '../planning/firing.js';
import { summarise } from '../tracking/summarise.js';
import { augmentingActivities } from './augmenting.js';
import { lambadaActivities } from './lambada.js';
import { sentenceActivities } from './sentences.js';
import { Trainer } from './trainer.js';
import { trainingActivities } from './training.js';
import type { Workbench } from './workbench.js';

/** The activities that may hold a thread for long. They run in the compute process. */
export function computeActivities(bench: Workbench) {
  const trainer = new Trainer(bench);
  return {
    ...trainingActivities(bench, trainer),
    ...augmentingActivities(bench),
    ...lambadaActivities(bench, trainer),
    ...sentenceActivities(bench, trainer),
    summarise: (run: string) => summarise(bench.store, run),
    register: async (registering: Registering) => void (await registerRun(bench, registering)),
    planFiring: (schedule: string) => planFiring(bench, schedule),
  };
}

export type ComputeActivities = ReturnType<typeof computeActivities>;
