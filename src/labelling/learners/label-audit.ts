// Judges a row's class by the classes' centres, nearest rows and names. A wrong row pulls those less than it pulls a
// regression, and one row at a time can be left out of them exactly.
import { argmax, clamp, groupBy, range } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { labelsIn } from '../../data/example.js';
import { softmaxRows } from '../../inference/decoders.js';
import { centroidOf, cosineWith } from '../../models/centroids.js';
import { centred, meanOfRows, rowOf, toUnitRows } from '../../nn/values.js';
import { mapProducts, featuresIn, matrixOf, type Taught } from '../encoded.js';
import { chanceOfSlip, type Audit } from './learner.js';

/** The share of wrong labels that is expected before any row is looked at. */
const SLIPS = 0.05;
/** Nearest rows are sought among about so many, so that time grows no faster than the file. */
const MOST_COMPARED = 5_000;

/** From a row's cosines with a class to its logit. From 5 to 20 rows a class, the nearest row tells more and the name less. */
function weightsFor(rowsInClass: number) {
  const plenty = clamp((rowsInClass - 5) / 15, 0, 1);
  return { centre: 8 - plenty, nearest: 5 + 7 * plenty, name: 3 - 2 * plenty };
}

export async function auditLabels(rows: readonly Taught[], names: readonly Taught[]): Promise<Audit[]> {
  const all = [...rows, ...names];
  const labels = labelsIn(all);
  const raw = matrixOf(featuresIn(all));
  const matrix = toUnitRows(centred(raw, meanOfRows(raw)));
  const vectors = all.map((_, i) => rowOf(matrix, i));
  const byLabel = groupBy(new Random('audit').shuffled(range(all.length)), (i) => all[i].label);
  const members = labels.map((label) => byLabel.get(label)!);
  const named = members.map((own) => own.filter((i) => i >= rows.length));
  // Names lie further off than rows do, so they would count against the classes that have one.
  const areNamed = named.every(({ length }) => length > 0);
  const most = Math.ceil(MOST_COMPARED / labels.length);
  const compared = members.map((own, k) => [...new Set([...own.slice(0, most), ...named[k]])]);
  const centres = members.map((own) => centroidOf(matrix, own));
  const weights = weightsFor(rows.length / labels.length);
  const others = matrixOf([...centres.map(({ total }) => total), ...compared.flat().map((i) => vectors[i])]);

  function logitsOf(products: Float32Array, row: number, given: number): Float32Array {
    let column = labels.length;
    return products.subarray(0, labels.length).map((product, k) => {
      const centre = cosineWith(centres[k], product, k === given);
      let nearest = -1;
      let name = -1;
      for (const other of compared[k]) {
        const cosine = products[column++];
        if (other !== row) nearest = Math.max(nearest, cosine);
        if (other >= rows.length) name = Math.max(name, cosine);
      }
      return weights.centre * centre + weights.nearest * nearest + weights.name * (areNamed ? name : centre);
    });
  }

  return mapProducts(vectors.slice(0, rows.length), others, (products, row) => {
    const { label } = rows[row];
    const given = labels.indexOf(label!);
    // Nothing else says what its class is like.
    if (members[given].length === 1) return { predicted: { label }, score: 0 };
    const logits = logitsOf(products, row, given);
    const shares = softmaxRows({ data: logits, shape: [1, labels.length] }).data;
    return {
      predicted: { label: labels[argmax(logits)] },
      score: chanceOfSlip(shares[given], SLIPS / (labels.length - 1)) || 0,
      suggested: { label: labels[argmax(logits.with(given, -Infinity))] },
    };
  });
}
