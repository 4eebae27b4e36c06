// The activities that may hold a thread for long. They run in the compute process, one at a time.
import { registerRun, type Registering } from '../deploy/promotion.js';
import { planFiring } from '../planning/firing.js';
import type { Services } from '../planning/services.js';
import type { ActivityInfo } from '../spec/step.js';
import { summarise } from '../tracking/summarise.js';

/** Those that are no steps. */
export function runActivities(services: Services) {
  return {
    summarise: (run: string) => summarise(services.store, run),
    register: async (registering: Registering) => void (await registerRun(services, registering)),
    planFiring: (schedule: string) => planFiring(services, schedule),
  };
}

type Own = ReturnType<typeof runActivities>;

/** As a workflow calls them. */
export type RunActivities = {
  [Name in keyof Own]: (inputs: Parameters<Own[Name]>[0], info: ActivityInfo) => ReturnType<Own[Name]>;
};
