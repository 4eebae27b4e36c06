import { join } from 'node:path';
import type { Settings } from '../base/settings.js';
import { folderBackend } from './folder-backend.js';
import { Store } from './store.js';

export function openStore({ home }: Pick<Settings, 'home'>): Store {
  return new Store(folderBackend(join(home, 'store')));
}
