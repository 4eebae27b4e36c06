// The steps that belong to no augmenter.
import { stepsIn } from '../../base/step.js';
import { MODELS } from '../../models/index.js';
import type { ModelSpec } from '../../models/spec.js';

const modelSteps = stepsIn(() => import('./model-steps.js'));
const rowSteps = stepsIn(() => import('./row-steps.js'));
const trustSteps = stepsIn(() => import('./trust-steps.js'));

const hasNetwork = ({ model }: { model: ModelSpec }) => !MODELS[model.name].plain;

export const train = modelSteps('train', { version: 6, title: 'training', accelerated: hasNetwork, disposable: true });
export const infer = modelSteps('infer', {
  version: 1,
  title: 'evaluating',
  accelerated: hasNetwork,
  disposable: true,
});
export const predict = modelSteps('predict', { version: 3, title: 'evaluating' });
export const packageModel = modelSteps('packageModel', { version: 2, title: 'packaging the model' });

export const placeAnchors = trustSteps('placeAnchors', {
  version: 1,
  title: 'learning what is out of scope',
  accelerated: hasNetwork,
  disposable: true,
});
export const calibrate = trustSteps('calibrate', { version: 5, title: 'calibrating' });
export const measureTrust = trustSteps('measureTrust', { version: 3, title: 'checking the calibration' });
export const measureSize = trustSteps('measureSize', { version: 1, title: 'timing' });

export const scoreF1 = rowSteps('scoreF1', { version: 1, title: 'scoring' });
export const measure = rowSteps('measure', { version: 2, title: 'measuring the rows of' });
export const applyReview = rowSteps('applyReview', { version: 4, title: 'applying the review' });
