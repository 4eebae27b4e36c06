import type { Services } from '../planning/services.js';
import type { StepCache } from './step-cache.js';

/** What compute activities work with. They run one at a time. */
export interface Workbench extends Services {
  steps: StepCache;
  /** Says which of its steps an activity has come to, as in `training`. */
  announce: (stage: string) => void;
}
