// One label for a text, learnt as the model `embedding` learns it.
import { labelsIn } from '../../data/example.js';
import { fitLogistic } from '../../models/embedding/embedding.js';
import { softTargets } from '../../models/heads/label.js';
import { featuresIn } from '../encoded.js';
import { auditLabels } from './label-audit.js';
import { CHOICES, closeCall, ranking, type Learner } from './learner.js';
import { fitCentred, mapLogits, QUICK_STEPS } from './linear.js';

/** A class's name has none of the accidents of a row, so it counts for this many. */
const NAME_WEIGHT = 4;

export const labelLearner: Learner = {
  readsWords: false,
  async fit(rows) {
    const labels = labelsIn(rows);
    const weighed = rows.map((row) => (row.origin === 'label-names' ? { ...row, weight: NAME_WEIGHT } : row));
    const linear = await fitCentred(featuresIn(rows), (matrix) =>
      fitLogistic(matrix, softTargets(weighed, labels), QUICK_STEPS),
    );
    return {
      doubt: (texts) => mapLogits(featuresIn(texts), linear, closeCall),
      guess: (texts) =>
        mapLogits(featuresIn(texts), linear, (logits) => {
          const best = ranking(logits).slice(0, CHOICES);
          return { label: labels[best[0]], choices: best.map((k) => labels[k]) };
        }),
    };
  },
  audit: auditLabels,
};
