// Which result of one run stands against which of another.
import { hashOf } from '../base/hash.js';
import { methodAt, methodsOf, methodTitle, type MethodIndex } from '../pipelines/cells.js';
import type { RunSpec } from '../pipelines/spec.js';
import type { Named } from '../models/variants.js';
import type { Store } from '../store/store.js';
import type { Findings, Result } from '../runs/report/report.js';
import type { RunRecord } from '../runs/records.js';
import { loadTrials } from '../runs/report/trials.js';

/** A result, with its place in its run. */
export interface Located extends MethodIndex {
  record: RunRecord;
  data: number;
  spec: RunSpec;
  findings: Findings;
  result: Result;
}

export function locate(record: RunRecord, findings: Findings, result: Result): Located {
  const data = record.specs.findIndex((spec) => spec.data === findings.data);
  const spec = record.specs[data];
  const method = methodsOf(spec).find((each) => methodTitle(methodAt(spec, each)) === methodTitle(result))!;
  return { ...method, record, data, spec, findings, result };
}

export const seedsOf = ({ result }: Located) => result.bySeed.map(({ seed }) => seed);
export const trialsAt = (store: Store, at: Located, seeds: number[]) =>
  loadTrials(store, { ...at, shots: at.result.shots }, seeds);

/** What tells results apart: the ways of being alike in it, from the closest to the loosest. */
type Dimension = (each: Located) => unknown[];

/** Equal for two models or augmenters with the same settings, whether or not a grid gave them. */
export const settingsKey = (method: Named<string>) => hashOf({ ...method, variant: undefined, skips: undefined });
const methodKeys = (method: Named<string>) => [settingsKey(method), method.name];

const DIMENSIONS: Dimension[] = [
  ({ spec }) => [hashOf([spec.samples[0].test, spec.data]), spec.samples[0].test, spec.data ?? null],
  ({ result }) => [result.shots],
  ({ spec, model }) => methodKeys(spec.models[model]),
  ({ spec, augmenter }) => methodKeys(spec.augmenters[augmenter]),
];

/**
 * Whether two results are partners in a dimension. Its values go with their closest likes. If one run is then left with
 * a single value, that is what was changed, and it goes with all that the other has left.
 */
function partnersIn(dimension: Dimension, a: Located[], b: Located[]): (x: Located, y: Located) => boolean {
  const keys = new Map([...a, ...b].map((each) => [each, dimension(each)]));
  const valueOf = (each: Located) => keys.get(each)![0];
  const valuesOf = (side: Located[]) => [...new Map(side.map((each) => [valueOf(each), keys.get(each)!])).values()];
  const partners = new Map(a.map((each) => [valueOf(each), new Set<unknown>()]));
  let left = valuesOf(a);
  let right = valuesOf(b);
  const join = (areAlike: (x: unknown[], y: unknown[]) => boolean) => {
    for (const x of left) for (const y of right) if (areAlike(x, y)) partners.get(x[0])!.add(y[0]);
    left = left.filter(([value]) => partners.get(value)!.size === 0);
    right = right.filter(([value]) => ![...partners.values()].some((taken) => taken.has(value)));
  };
  for (const level of left[0].keys()) join((x, y) => x[level] === y[level]);
  if (left.length === 1 || right.length === 1) join(() => true);
  return (x, y) => partners.get(valueOf(x))!.has(valueOf(y));
}

/** The results that are alike in all that the runs have in common, in the order of `a`. */
export function pairResults(a: Located[], b: Located[]): [Located, Located][] {
  if (a.length === 0 || b.length === 0) return [];
  const tests = DIMENSIONS.map((dimension) => partnersIn(dimension, a, b));
  return a.flatMap((x) =>
    b
      .filter((y) => x.spec.task === y.spec.task && tests.every((arePartners) => arePartners(x, y)))
      .map((y): [Located, Located] => [x, y]),
  );
}
