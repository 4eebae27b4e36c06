// One label for a text, learnt as the model `embedding` learns it.
import { labelsIn } from '../../data/example.js';
import { fitLogistic } from '../../models/embedding/embedding.js';
import { softTargets } from '../../models/heads/label.js';
import { matrixOf, vectorsOf } from '../encoded.js';
import { auditLabels } from './label-audit.js';
import { CHOICES, closeCall, ranking, type Learner } from './learner.js';
import { mapLogits } from './linear.js';

export const labelLearner: Learner = {
  readsWords: false,
  async fit(rows) {
    const labels = labelsIn(rows);
    const linear = await fitLogistic(matrixOf(vectorsOf(rows)), softTargets(rows, labels));
    return {
      doubt: (texts) => mapLogits(vectorsOf(texts), linear, closeCall),
      guess: (texts) =>
        mapLogits(vectorsOf(texts), linear, (logits) => {
          const best = ranking(logits).slice(0, CHOICES);
          return { label: labels[best[0]], choices: best.map((k) => labels[k]) };
        }),
    };
  },
  audit: auditLabels,
};
