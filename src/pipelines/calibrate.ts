// Teaches a final model when to give no answer, calibrates it, and measures both on rows that it never saw.
import type { Augmentation } from '../augmenters/spec.js';
import type { BlobId } from '../base/hash.js';
import type { Trained } from '../models/spec.js';
import type { SampleSteps } from './sample-steps.js';
import * as core from './steps/core.js';
import type { Anchors, HeldLogits } from './steps/trust-steps.js';

/** A method as it was trained on one sample. */
export interface Fit {
  steps: SampleSteps;
  trained: Trained;
  augmentation?: Augmentation;
  subject: string;
}

const given = (...blobs: (BlobId | undefined)[]) => blobs.filter((id) => id !== undefined);

async function infer({ steps, trained, subject }: Fit, rows: BlobId): Promise<HeldLogits> {
  return { logits: await steps.infer(trained, rows, subject), rows };
}

async function anchored(fit: Fit, anchors: Anchors): Promise<Fit> {
  if (!fit.steps.spec.outOfScope || (anchors.rows.length === 0 && !anchors.halved)) return fit;
  const trained = await fit.steps.placeAnchors(fit.trained, anchors);
  if (fit.steps.sample.fold) fit.steps.discardLater(trained);
  return { ...fit, trained };
}

const withRows = (fit: Fit) => anchored(fit, { rows: given(fit.steps.sample.train, fit.augmentation?.added) });

/** Without dev rows, the `folds` calibrate it. */
export async function calibrate(final: Fit, folds: Fit[], testRows?: BlobId) {
  const { steps, augmentation } = final;
  const { task, target, offTopic, outOfScope: scope } = steps.spec;
  const { train, dev } = steps.sample;
  const nearMisses = given(augmentation?.nearMisses);
  const strays = [...given(offTopic), ...nearMisses];
  const withStrays = (fit: Fit) => anchored(fit, { rows: strays, offTopic: true });
  const placed = await withRows(final);
  const model = await withStrays(placed);
  const inferAny = (rows?: BlobId, fit = model) => (rows ? infer(fit, rows) : undefined);

  // Unlabelled texts are compared with held-out rows, so one model reads both.
  const held = dev ? [await infer(model, dev)] : [];
  let reader = model;
  for (const fold of folds) {
    reader = await withStrays(await withRows(fold));
    held.push(await infer(reader, (fold.steps.sample.dev ?? fold.steps.sample.test)!));
  }
  const halfOf = async (rows: BlobId, half: number) =>
    infer(await anchored(placed, { rows: nearMisses, offTopic: true, halved: { rows, half } }), rows);
  const calibrating = {
    ...{ task, target, held, assumed: scope?.assumed },
    // Dev rows that are among the `train` rows do not count. A fold's rows are all among those.
    train: dev ? train : undefined,
    taught: scope && [train, ...strays],
    outOfScope: await inferAny(scope?.dev),
    traffic: await inferAny(scope?.traffic, reader),
    offTopic: offTopic ? [await halfOf(offTopic, 0), await halfOf(offTopic, 1)] : undefined,
  };
  const { fitted } = await steps.step(core.calibrate, calibrating);

  const hasTest = testRows && testRows !== dev;
  const test = hasTest
    ? { held: [await infer(model, testRows)], train, outOfScope: await inferAny(scope?.test) }
    : undefined;
  const { trust } = await steps.step(core.measureTrust, { ...calibrating, fitted, test });
  return {
    members: model.trained.members,
    fitted,
    trust,
    strays: scope && strays,
    held: { held, train: calibrating.train },
  };
}
