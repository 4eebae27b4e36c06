// Runs stored by release 0.1, which had one data set, and one set of settings for all its augmenters.
import { isRecipe, isRule, type AugmenterName } from '../spec/augmenters.js';
import type { ModelRef } from '../spec/pretrained.js';
import type { AugmenterSpec, BlobId, RunSpec } from '../spec/run-spec.js';

interface Format1Spec extends Omit<RunSpec, 'augmenters'> {
  augmenters: AugmenterName[];
  lambada?: { generator: ModelRef; judge?: ModelRef; epochs?: number; perClass?: number | BlobId };
  rules?: AugmenterSpec['rule'];
}

export type Format1Record<Record> = Omit<Record, 'specs'> & { spec: Format1Spec };

export function fromFormat1<Rest>({
  spec: { augmenters, lambada, rules, ...spec },
  ...rest
}: Rest & { spec: Format1Spec }) {
  const upgraded = augmenters.map((name): AugmenterSpec => {
    if (isRule(name)) return { name, rule: rules };
    if (!isRecipe(name)) return { name };
    const { judge: encoder, ...settings } = lambada!;
    return { name, ...settings, judge: name === 'lambada' ? { name: 'prototype', encoder } : undefined };
  });
  return { ...rest, specs: [{ ...spec, augmenters: upgraded }] };
}
