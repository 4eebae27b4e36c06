import { readSettings } from '../../src/base/settings.js';
import { ModelCache } from '../../src/nn/pretrained/model-cache.js';
import type { Role } from '../../src/spec/pretrained.js';

/** The folder of a real pretrained model, downloaded to the user's cache if need be. */
export async function pretrained(name: string, role: Role): Promise<string> {
  const { cache, hub } = readSettings(process.env);
  const models = new ModelCache(cache, hub);
  return models.fetch(await models.pin(name, role), role);
}
