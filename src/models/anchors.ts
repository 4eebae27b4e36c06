// Where each class's texts lie in an encoder's space. A text that is far from all of them is off-topic.
import { groupBy } from '../base/collections.js';
import { namesIn, type Example } from '../data/example.js';
import { addTo, rowOf, toUnitRows, zeros, type Floats } from '../nn/values.js';
import { networkModel, type Network } from './network.js';

/** More rows of a class than this would cost time, and place it no better. */
const MOST_ROWS = 20;

const classOf = (row: Example) => row.label ?? namesIn(row)[0];

/** The unit mean of each class's unit `vectors`. */
export function anchorsOf(rows: readonly Example[], vectors: Floats): Floats {
  const classes = [...groupBy(rows.keys(), (i) => classOf(rows[i])).values()];
  const anchors = zeros([classes.length, vectors.shape[1]]);
  classes.forEach((members, k) => members.forEach((i) => addTo(rowOf(anchors, k), rowOf(vectors, i))));
  return toUnitRows(anchors);
}

/** Adds them to a trained network's parameters. */
export async function addAnchors(network: Network, rows: readonly Example[]): Promise<void> {
  const some = [...groupBy(rows, classOf).values()].flatMap((members) => members.slice(0, MOST_ROWS));
  const model = networkModel(network);
  const { vectors } = await model.read(some).finally(() => model.release());
  network.parameters.set('head.anchors', anchorsOf(some, vectors!));
}
