import type { Settings } from '../base/settings.js';
import { ModelCache } from '../nn/pretrained/model-cache.js';
import { openStore } from '../store/open-store.js';
import type { Store } from '../store/store.js';
import { download } from '../store/uploads.js';

export interface Services {
  settings: Settings;
  store: Store;
  models: ModelCache;
}

export function servicesFor(settings: Settings, store = openStore(settings)): Services {
  return {
    settings,
    store,
    models: new ModelCache(settings.cache, settings.hub, (...what) => download(settings, store, ...what)),
  };
}
