import { InputError } from '../base/errors.js';
import { checkDevice } from '../nn/check-device.js';
import { withProvider } from '../nn/engine.js';
import { usableAdapter } from '../nn/webgpu/adapter.js';
import { DEVICES, type Device, type Precision } from '../spec/engine.js';
import { predictorOf, type LoadedModel } from './predictor.js';
import type { ModelSource } from './source.js';

export interface Placement {
  device?: Device;
  precision?: Precision;
}

/** A predictor whose networks compute on a device. It fails at once if this machine lacks that. */
export async function predictorOn(source: ModelSource, placement: Placement): Promise<LoadedModel> {
  const { device = 'cpu', precision } = placement;
  if (device === 'cpu') return predictorOf(source, precision);
  if (!DEVICES.includes(device)) throw new InputError(`--device takes one of: ${DEVICES.join(', ')}`);
  if (precision === 'int8') throw new InputError('--precision int8 is for --device cpu');
  await (device === 'webgpu' ? usableAdapter() : withProvider(device, checkDevice));
  const model = await withProvider(device, () => predictorOf(source));
  const predict = (...given: Parameters<LoadedModel['predict']>) => withProvider(device, () => model.predict(...given));
  return { ...model, predict } as LoadedModel;
}
