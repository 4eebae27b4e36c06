// Compiles src/ into dist/, and bundles the workflows so that no command has to.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { bundleExportScript, bundleWorkflows } from './bundle.js';

const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');

rmSync(path('dist'), { recursive: true, force: true });
for (const project of ['tsconfig.build.json', 'src/view/browser']) {
  execFileSync(process.execPath, [tsc, '--project', path(project)], { stdio: 'inherit' });
}
chmodSync(path('dist/cli/main.js'), 0o755);
await bundleExportScript(path(''));
// It is written last, so it marks a finished build.
await bundleWorkflows(path('dist/workflows'));
