// The activities that may hold a thread for long. They run in the compute process, one at a time.
import { registerRun, type Registering } from '../registry/promotion.js';
import { planScheduledRun } from './scheduled-run.js';
import type { Services } from '../runs/services.js';
import type { StepInfo } from '../base/step.js';
import { summarise } from '../runs/report/summarise.js';

/** Those that are no steps. */
export function computeActivities(services: Services) {
  return {
    summarise: (run: string) => summarise(services.store, run),
    register: async (registering: Registering) => void (await registerRun(services, registering)),
    planScheduledRun: (schedule: string) => planScheduledRun(services, schedule),
  };
}

type Own = ReturnType<typeof computeActivities>;

/** As a workflow calls them. */
export type ComputeActivities = {
  [Name in keyof Own]: (inputs: Parameters<Own[Name]>[0], info: StepInfo) => ReturnType<Own[Name]>;
};
