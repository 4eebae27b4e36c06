// The steps that belong to no augmenter.
import { MODELS } from '../models/index.js';
import type { ModelSpec } from '../spec/run-spec.js';
import { defineStep } from '../spec/step.js';

const models = () => import('./model-steps.js');
const rows = () => import('./row-steps.js');
const trust = () => import('./trust-steps.js');
const hasNetwork = ({ model }: { model: ModelSpec }) => !MODELS[model.name].plain;

export const train = defineStep({
  name: 'train',
  version: 4,
  title: 'training',
  accelerated: hasNetwork,
  disposable: true,
  code: async () => (await models()).train,
});

export const read = defineStep({
  name: 'read',
  version: 1,
  title: 'evaluating',
  accelerated: hasNetwork,
  disposable: true,
  code: async () => (await models()).read,
});

export const predict = defineStep({
  name: 'predict',
  version: 1,
  title: 'evaluating',
  code: async () => (await models()).predict,
});

export const handOver = defineStep({
  name: 'handOver',
  version: 4,
  title: 'packing',
  code: async () => (await models()).handOver,
});

export const calibrate = defineStep({
  name: 'calibrate',
  version: 2,
  title: 'calibrating',
  code: async () => (await trust()).calibrate,
});

export const assess = defineStep({
  name: 'assess',
  version: 1,
  title: 'checking the calibration',
  code: async () => (await trust()).assess,
});

export const weigh = defineStep({
  name: 'weigh',
  version: 1,
  title: 'timing',
  code: async () => (await trust()).weigh,
});

export const scoreF1 = defineStep({
  name: 'scoreF1',
  version: 1,
  title: 'scoring',
  code: async () => (await rows()).scoreF1,
});

export const measure = defineStep({
  name: 'measure',
  version: 2,
  title: 'measuring the rows of',
  code: async () => (await rows()).measure,
});

export const applyReview = defineStep({
  name: 'applyReview',
  version: 3,
  title: 'applying the review',
  code: async () => (await rows()).applyReview,
});
