import type { BlobId, HandedOver, Weight } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import { findingsIn, joinFindings, type RunReport, type Trust } from './report.js';

/** Of one data set. */
export interface Handing {
  best: HandedOver;
  student?: HandedOver;
}

/** A run's report, with what was measured of the models that it hands over. */
export async function completeReport(store: Store, report: BlobId, handed: (Handing | null)[]): Promise<BlobId> {
  if (!handed.some(Boolean)) return report;
  const weightOf = async (model?: HandedOver) => (model?.weighed ? store.getJson<Weight>(model.weighed) : undefined);
  const { command, datasets, ...first } = await store.getJson<RunReport>(report);
  const all = datasets ? findingsIn({ command, datasets, ...first }) : [first];
  for (const [data, findings] of all.entries()) {
    const { best, student } = handed[data] ?? {};
    if (best) findings.trust = await store.getJson<Trust>(best.trust);
    findings.best.weight = await weightOf(best);
    if (findings.student) findings.student.weight = await weightOf(student);
  }
  return store.putJson(joinFindings(all));
}
