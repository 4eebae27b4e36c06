// What makes an export an npm package with no dependency, for Node.js and for browsers.
import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TaskName } from '../data/tasks/task.js';
import type { Vocabulary } from '../inference/outputs.js';
import { typesOf } from '../inference/tags.js';
import { inTenfold } from './python.js';
import { MANIFEST, WASM_FILE } from './runtime/names.js';

export const PACKAGE_FILES = ['package.json', 'index.js', 'index.d.ts', 'runtime.js'];

export interface Package extends Vocabulary {
  /** Of the folder. */
  name: string;
  task: TaskName;
  /** Those that its members read, by their paths within the folder. */
  files: string[];
}

/** A bundler finds a file only by such an address, written out. */
function indexOf(files: string[]): string {
  const places = files.map((file) => `  '${file}': new URL('./${file}', import.meta.url),\n`);
  return `import { openExport } from './runtime.js';

const FILES = {
${places.join('')}};

export const loadModel = ({ read } = {}) => openExport((name) => FILES[name], read);
`;
}

const unionOf = (names: string[]) => names.map((name) => JSON.stringify(name)).join(' | ') || 'never';

async function declarationsOf({ task, labels, tags }: Package): Promise<string> {
  return `export type Label = ${unionOf(labels)};
export type EntityType = ${unionOf(typesOf(tags))};

export type Model = Predictor<'${task}', Label, EntityType>;
export type Prediction = Predictions<Label, EntityType>['${task}'];

/** \`read\` gives the bytes of a file of this package, for a place where they do not lie beside its code. */
export declare function loadModel(options?: { read?: (name: string) => Promise<Uint8Array | ArrayBuffer> }): Promise<Model>;

${await readFile(inTenfold('dist/inference/model-types.d.ts'), 'utf8')}`;
}

function manifestOf({ name, files }: Package) {
  const native = 'onnxruntime-node';
  return {
    name:
      name
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join('-') ?? 'model',
    version: '1.0.0',
    // It learnt from the user's rows, so it is not published by mistake.
    private: true,
    type: 'module',
    types: './index.d.ts',
    main: './index.js',
    ...(files.includes(WASM_FILE) && {
      peerDependencies: { [native]: '^1.20.0' },
      peerDependenciesMeta: { [native]: { optional: true } },
    }),
  };
}

export async function writePackage(folder: string, facts: Package): Promise<void> {
  const write = (name: string, content: string) => writeFile(join(folder, name), content);
  await write('package.json', `${JSON.stringify(manifestOf(facts), null, 2)}\n`);
  await write('index.js', indexOf([MANIFEST, ...facts.files]));
  await write('index.d.ts', await declarationsOf(facts));
  await copyFile(inTenfold('dist/export/bundle/runtime.js'), join(folder, 'runtime.js'));
  await copyFile(inTenfold('templates/predict.mjs'), join(folder, 'predict.mjs'));
  if (facts.files.includes(WASM_FILE))
    await copyFile(inTenfold(`dist/export/bundle/${WASM_FILE}`), join(folder, WASM_FILE));
}
