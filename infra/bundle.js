// The two bundles of a build: the workflows, and the runtime that every export gets.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

/** Bundles the compiled workflows of a folder, with the declarations that they import. */
export async function bundleWorkflows(folder) {
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(folder, 'index.js'),
    workflowInterceptorModules: [join(folder, 'interceptors.js')],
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

/** Node.js's own modules are looked up as the script runs, so that a browser can load it too. */
const builtins = {
  name: 'builtins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'builtin', sideEffects: false }));
    onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = globalThis.process?.getBuiltinModule?.('${path}') ?? {};`,
    }));
  },
};

/** Microsoft's packages hold no file with their licence, so those get its name. */
function licenceOf(root, name) {
  const folder = join(root, 'node_modules', name);
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  const { license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const text = file ? readFileSync(join(folder, file), 'utf8') : `${license}, Copyright (c) Microsoft Corporation\n`;
  return `/* This script includes ${name}, under this licence:\n\n${text}*/\n`;
}

export async function bundleExportScript(root) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/export/runtime/main.ts'],
    bundle: true,
    format: 'esm',
    target: 'es2023',
    plugins: [builtins],
    // ONNX Runtime would look for its WebAssembly beside the script, and make bundlers look too. It is given the bytes.
    define: { 'import.meta.url': '"file:///runtime.js"' },
    metafile: true,
    write: false,
  });
  const [{ inputs }] = Object.values(metafile.outputs);
  const packages = new Set(
    Object.keys(inputs).flatMap((path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []),
  );
  const licences = Array.from(packages, (name) => licenceOf(root, name));
  const folder = join(root, 'dist/export/bundle');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'runtime.js'), [outputFiles[0].text, ...licences].join(''));
  const wasm = readFileSync(join(root, 'node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm'));
  writeFileSync(join(folder, 'onnxruntime.wasm.gzip'), gzipSync(wasm));
}
