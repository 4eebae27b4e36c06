import { join } from 'node:path';
import { closeHome } from '../base/private-folder.js';
import { DEFAULT_PROJECT, type Settings } from '../base/settings.js';
import { folderBackend } from './folder-backend.js';
import { LocalCopies } from './local-copies.js';
import { s3Backend } from './s3-backend.js';
import { Store } from './store.js';

const COPY_MEGABYTES = 2048;

/** Each project has a store of its own within that of the default one. */
export function openStore(settings: Pick<Settings, 'home' | 'store' | 'project' | 'storeCacheMegabytes'>): Store {
  const { home, store, project = DEFAULT_PROJECT, storeCacheMegabytes } = settings;
  const within = project === DEFAULT_PROJECT ? [] : ['projects', project];
  closeHome(home);
  if (!store) return new Store(folderBackend(join(home, 'store', ...within)));
  const url = [store.replace(/\/+$/, ''), ...within].join('/');
  const copies = new LocalCopies(join(home, 'copies'), (storeCacheMegabytes ?? COPY_MEGABYTES) * 2 ** 20, url);
  return new Store(s3Backend(url, copies));
}
