// Runs after an install. Two dependencies bring their binaries for every platform, and 370 MB of those never load here.
// TENFOLD_KEEP_PLATFORMS=1 keeps them, for a node_modules that is copied to another kind of machine.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// npm's --os and --cpu name the machine that an install is for.
const os = process.env.npm_config_os || process.platform;
const cpu = process.env.npm_config_cpu || process.arch;

const require = createRequire(import.meta.url);
const folderOf = (name, from = require) => dirname(from.resolve(`${name}/package.json`));

/** It removes nothing unless it finds this platform's own. */
function keepOnly(folder, isOwn) {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  if (!names.some(isOwn)) return;
  for (const name of names.filter((each) => !isOwn(each))) rmSync(join(folder, name), { recursive: true });
}

if (!process.env.TENFOLD_KEEP_PLATFORMS) {
  const onnx = join(folderOf('onnxruntime-node'), 'bin', 'napi-v6');
  keepOnly(onnx, (name) => name === os);
  keepOnly(join(onnx, os), (name) => name === cpu);

  const bridge = folderOf('@temporalio/core-bridge', createRequire(require.resolve('@temporalio/worker')));
  const processor = { x64: 'x86_64', arm64: 'aarch64' }[cpu];
  const system = { win32: 'windows' }[os] ?? os;
  keepOnly(join(bridge, 'releases'), (name) => name.startsWith(`${processor}-`) && name.includes(system));
}
