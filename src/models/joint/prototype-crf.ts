// One sentence encoder under two heads, which are trained together: that of `prototype` for the label, and a CRF for the
// entities. DIET (Bunk et al. 2020) has the same shape. We depart from it in learning a role as a part of the tag.
import { labelsIn, type Example } from '../../data/example.js';
import type { Vocabulary } from '../../inference/outputs.js';
import { tagSetOf, withRolesInTypes } from '../../inference/tags.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import type { Tensors } from '../../nn/values.js';
import { addAnchors } from '../centroids.js';
import { DURATION } from '../crf/entry.js';
import { fitRuler } from '../crf/fit-ruler.js';
import { headRateFor, startingWeights } from '../crf/starting-weights.js';
import { embedRows } from '../embedding/embedding.js';
import type { Encoder } from '../encoders/encoder.js';
import { linearNetwork } from '../heads/linear.js';
import type { ModelCode } from '../model.js';
import { networkModel, type Network } from '../network.js';
import { SCALE, startingHead } from '../prototype/prototype.js';
import { trainNetwork, type Recipe } from '../train-network.js';

/** The CRF's parameters have the names `head.*`, and learn at `headRate`. The label's learn at the encoder's rate. */
const PREFIX = 'label';
/** Wider encoders get a lower rate, in proportion. */
const RATE_WIDTH = 384;

const RECIPE: Recipe = {
  name: 'joint',
  ...{ ...DURATION, softBatches: 1, briefShare: 0.6 },
  ...{ rate: 1e-3, headRate: 5e-3, dropout: 0.1, margin: 2 },
};

type Info = Vocabulary & Pick<Network, 'ruler'> & { scale: number };

function networkOf(encoder: Encoder, { labels, tags, ruler, scale }: Info, parameters: Tensors): Network {
  return { ...linearNetwork(encoder, { labels, scale, cosine: true, prefix: PREFIX }, parameters), tags, ruler };
}

export const prototypeCrf: ModelCode = {
  async train(spec, data, pretrained, job) {
    const encoder = await pretrained.transformer(spec);
    const rows = data.rows.map(withRolesInTypes);
    const added = (epoch: number) => data.added(epoch).map(withRolesInTypes);
    const info = { labels: labelsIn(rows), tags: tagSetOf(rows), scale: SCALE, ruler: fitRuler({ ...data, rows }) };
    const isName = ({ origin }: Example) => origin === 'label-names';
    const placing = rows.concat(added(0).filter(isName));
    // A dense layer puts the classes in another space than the tokens.
    const start = startingHead(placing, await embedRows(placing, encoder), info.labels, !encoder.projection);
    const parameters = new Map(Array.from(start, ([name, value]) => [name.replace('head', PREFIX), value]));
    parameters.set('head.weight', await startingWeights(encoder, info.tags, rows));
    const network = networkOf(encoder, info, parameters);
    const rate = RECIPE.rate * Math.min(1, RATE_WIDTH / encoder.width);
    const headRate = headRateFor(encoder, RECIPE.headRate);
    await trainNetwork(network, { ...RECIPE, rate, headRate }, { ...data, rows, added }, job);
    await addAnchors(network, placing);
    return saveTensors(parameters, info);
  },

  async load(spec, saved, pretrained) {
    const { tensors, info } = loadTensors<Info>(saved);
    return networkModel(networkOf(await pretrained.transformer(spec), info, tensors));
  },
};
