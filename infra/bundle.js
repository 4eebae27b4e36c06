import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

/** Bundles the compiled workflows of a folder, with the declarations that they import. */
export async function bundleWorkflows(folder) {
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(folder, 'index.js'),
    workflowInterceptorModules: [join(folder, '../workers/workflow-interceptors.js')],
    logger: new DefaultLogger('ERROR'),
    // A declaration loads its computing with import(), which no workflow calls.
    webpackConfigHook: (config) => ({
      ...config,
      devtool: 'inline-cheap-module-source-map',
      module: { ...config.module, parser: { javascript: { import: false } } },
    }),
  });
  writeFileSync(join(folder, 'bundle.js'), code);
}
