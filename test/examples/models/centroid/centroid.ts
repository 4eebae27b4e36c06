import { labelsIn } from '../../data/example.js';
import { addTo, rowOf, zeros } from '../../nn/values.js';
import { loadLinear, saveLinear } from '../heads/linear.js';
import type { ModelCode } from '../model.js';

export const centroid: ModelCode<{ scale: number }> = {
  async train(spec, data, pretrained) {
    const rows = data.rows.concat(data.added(0));
    const labels = labelsIn(rows);
    const encoder = await pretrained.transformer(spec);
    const vectors = await encoder.embed(rows.map(({ text }) => text));
    const means = zeros([labels.length, encoder.width]);
    rows.forEach(({ label }, i) => addTo(rowOf(means, labels.indexOf(label!)), rowOf(vectors, i)));
    return saveLinear({ labels, scale: spec.scale, cosine: true }, new Map([['head.weight', means]]));
  },
  load: loadLinear,
};
