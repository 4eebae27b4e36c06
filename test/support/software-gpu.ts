import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { readSettings } from '../../src/base/settings.js';
import { fromCondaForge } from '../../src/client/server/binary.js';

/** The path of a conda-forge package's library, which is installed in the cache once. */
async function installed(cache: string, name: string, library: string): Promise<string> {
  const folder = join(cache, name);
  if (!existsSync(folder)) {
    const scratch = mkdtempSync(join(cache, 'install-'));
    try {
      await fromCondaForge(name, library, scratch);
      const prefix = join(scratch, 'env');
      if (!existsSync(join(prefix, 'lib', library)))
        throw new Error(`Install micromamba, which can fetch ${name} from conda-forge.`);
      renameSync(prefix, folder);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
  return join(folder, 'lib', library);
}

/** The variables that make WebGPU compute on Mesa's software Vulkan driver. */
export async function softwareGpu(): Promise<Record<string, string>> {
  const cache = join(readSettings(process.env).cache, 'vulkan');
  mkdirSync(cache, { recursive: true });
  const driver = await installed(cache, 'mesa-lavapipe', 'libvulkan_lvp.so');
  const loader = await installed(cache, 'libvulkan-loader', 'libvulkan.so.1');
  const manifest = join(cache, 'driver.json');
  const ICD = { library_path: driver, api_version: '1.3.0' };
  writeFileSync(manifest, JSON.stringify({ file_format_version: '1.0.0', ICD }));
  return {
    VK_ICD_FILENAMES: manifest,
    LD_LIBRARY_PATH: [join(loader, '..'), process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
    XDG_RUNTIME_DIR: cache,
    MESA_SHADER_CACHE_DIR: join(cache, 'shaders'),
    // Tiny products would only wait for threads.
    LP_NUM_THREADS: '0',
    TENFOLD_SOFTWARE_GPU: '1',
  };
}
