import type { ModelCache } from '../nn/pretrained/model-cache.js';
import type { Store } from '../store/store.js';
import type { StepCache } from './step-cache.js';

/** What compute activities work with. They run one at a time. */
export interface Workbench {
  store: Store;
  steps: StepCache;
  models: ModelCache;
  generatorKey?: string;
  /** Says which of its steps an activity has come to, as in `training`. */
  announce: (stage: string) => void;
}
