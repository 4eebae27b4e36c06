// Loads a packed model, wherever its pretrained parts lie.
import { DEVICES, type Device, type Precision } from '../base/device.js';
import { InputError } from '../base/errors.js';
import type { LoadedModel } from '../inference/model-types.js';
import { blendOf, type Outputs, type Scorer } from '../inference/outputs.js';
import { predictorOf } from '../inference/predictor.js';
import { checkDevice } from '../nn/check-device.js';
import { withProvider } from '../nn/engine.js';
import { usableAdapter } from '../nn/webgpu/adapter.js';
import { MODELS } from './index.js';
import { withExcerpts } from './long-texts.js';
import type { Model, ModelCode } from './model.js';
import type { PackedModel } from './packed-model.js';
import { Pretrained, type Locate } from './pretrained.js';
import { membersOf, type ModelSpec } from './spec.js';

export interface ModelSource extends PackedModel {
  locate: Locate;
}

export const codeOf = ({ name }: ModelSpec): Promise<ModelCode> => MODELS[name].code!().then(withExcerpts);

export async function openModel({ model, saved, locate }: ModelSource, precision?: Precision): Promise<Scorer> {
  const pretrained = new Pretrained(locate, precision);
  const members: Model[] = [];
  for (const [i, member] of membersOf(model).entries()) {
    const code = await codeOf(member);
    members.push(await code.load(member, saved[i], pretrained));
  }
  const blend = blendOf(model, members);
  return {
    ...blend,
    infer: async (texts) => assertFinite(await blend.infer(texts)),
    release: () => blend.release().then(() => pretrained.release()),
  };
}

/** An export without checksums may be damaged unnoticed. */
function assertFinite(outputs: Outputs): Outputs {
  if (Object.values(outputs.scores).every(({ data }) => data.every(Number.isFinite))) return outputs;
  throw new InputError('The model gives no numbers, so its weights are damaged. Copy or export it again.');
}

export interface Placement {
  device?: Device;
  precision?: Precision;
}

/** It fails at once if this machine lacks the device. */
export async function openPredictor(
  source: ModelSource,
  { device = 'cpu', precision }: Placement = {},
): Promise<LoadedModel> {
  if (device === 'cpu') return predictorOf(source, await openModel(source, precision));
  if (!DEVICES.includes(device)) throw new InputError(`--device takes one of: ${DEVICES.join(', ')}`);
  if (precision === 'int8') throw new InputError('--precision int8 is for --device cpu');
  await (device === 'webgpu' ? usableAdapter() : withProvider(device, checkDevice));
  const model = await withProvider(device, () => openModel(source));
  return predictorOf(source, { ...model, infer: (texts) => withProvider(device, () => model.infer(texts)) });
}
