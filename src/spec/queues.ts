import type { Device } from './engine.js';
import type { Training } from './run-spec.js';

/** The compute activities, and whether each can use an accelerator. */
export const COMPUTE_ACTIVITIES = {
  nameRows: false,
  applyRule: false,
  applyRival: true,
  applyReview: false,
  fineTune: true,
  planGeneration: false,
  planSentences: false,
  generate: true,
  ask: false,
  listMentions: true,
  filter: true,
  filterSentences: true,
  evaluate: true,
  runCell: true,
  handOver: true,
  discardModels: false,
  summarise: false,
  register: false,
  planFiring: false,
};

export type ComputeName = keyof typeof COMPUTE_ACTIVITIES;

/** Where an activity of a run on `device` goes. The SVM and EDA have no network. */
export function deviceFor(activity: ComputeName, inputs: unknown, device: Device = 'cpu'): Device {
  const { training, judge, name } = inputs as { training?: Training; judge?: Training; name?: string };
  return COMPUTE_ACTIVITIES[activity] && (training ?? judge)?.model.name !== 'svm' && name !== 'eda' ? device : 'cpu';
}

/** The compute queue that belongs to a queue of workflows. */
export const computeQueueOf = (queue: string, device: Device) => `${queue}-${device === 'cpu' ? 'cpu' : 'gpu'}`;
