// Any number of labels for a text. They are learnt as the model `embedding` learns them, and audited fold by fold.
import { argmax, groupBy } from '../../base/collections.js';
import { labelsIn } from '../../data/example.js';
import { sigmoid } from '../../models/calibration.js';
import { fitBinary } from '../../models/embedding/label-sets.js';
import { matrixOf, vectorsOf, type Taught } from '../encoded.js';
import { chanceOfSlip, CHOICES, ranking, type Audit, type Learner } from './learner.js';
import { crossValidated, mapLogits } from './linear.js';

/** The share of rows that are expected to have a label too many, and the share that lack one. */
const SLIPS = 0.025;
/** With fewer other rows than this, a label is too little known to doubt it. */
const FEWEST_ROWS = 5;

const fitted = (rows: readonly Taught[], labels: string[]) => fitBinary(matrixOf(vectorsOf(rows)), rows, labels);
const givenBy = (logits: Float32Array, labels: string[]) =>
  ranking(logits).flatMap((k) => (logits[k] > 0 ? labels[k] : []));

async function auditFold(held: readonly Taught[], others: readonly Taught[], labels: string[]): Promise<Audit[]> {
  const uses = groupBy(
    others.flatMap((row) => row.labels!),
    String,
  );
  const linear = await fitted(others, labels);
  const logitsOf = await mapLogits(vectorsOf(held), linear, (logits) => logits.slice());
  return held.map(({ labels: own = [] }, i) => {
    const logits = logitsOf[i];
    const slips = labels.map((label, k) => {
      if ((uses.get(label)?.length ?? 0) < FEWEST_ROWS) return 0;
      return own.includes(label)
        ? chanceOfSlip(sigmoid(logits[k]), SLIPS / labels.length)
        : chanceOfSlip(sigmoid(-logits[k]), SLIPS);
    });
    const worst = argmax(slips);
    const mended = own.includes(labels[worst])
      ? own.filter((label) => label !== labels[worst])
      : [...own, labels[worst]];
    const suggested = slips[worst] > 0 ? { labels: mended } : undefined;
    return { predicted: { labels: givenBy(logits, labels) }, score: slips[worst], suggested };
  });
}

export const labelsLearner: Learner = {
  readsWords: false,
  async fit(rows) {
    const labels = labelsIn(rows);
    const linear = await fitted(rows, labels);
    return {
      doubt: (texts) => mapLogits(vectorsOf(texts), linear, (logits) => Math.exp(-Math.min(...logits.map(Math.abs)))),
      guess: (texts) =>
        mapLogits(vectorsOf(texts), linear, (logits) => ({
          labels: givenBy(logits, labels),
          choices: ranking(logits)
            .slice(0, CHOICES)
            .map((k) => labels[k]),
        })),
    };
  },
  audit(rows, names) {
    const labels = labelsIn([...rows, ...names]);
    return crossValidated(rows, (others, held) => auditFold(held, [...others, ...names], labels));
  },
};
