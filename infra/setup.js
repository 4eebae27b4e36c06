// Installs and builds whatever is missing or out of date, and nothing else. It needs no dependency itself.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// ONNX Runtime's install script only downloads CUDA libraries.
const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'skip' };
const npm = (command) => execSync(`npm ${command}`, { stdio: ['ignore', process.stderr, process.stderr], env });

// Installing builds too, through the prepare script.
if (changed('node_modules/.package-lock.json') < changed('package-lock.json')) npm('ci --include=dev --loglevel=error');

const sources = readdirSync('src', { recursive: true }).map((name) => join('src', name));
const built = changed('dist/workflows/bundle.js');
if ([...sources, 'package.json'].some((path) => changed(path) > built)) npm('run --silent build');
