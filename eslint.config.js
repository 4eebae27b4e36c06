import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** A folder of src/ may import from the rows below its own, and from the folders beside it. */
const LAYERS = [
  ['cli'],
  ['web'],
  ['client'],
  ['workers'],
  ['workflows'],
  ['activities'],
  ['labelling'],
  ['planning', 'deploy'],
  ['tracking'],
  ['options', 'steps'],
  ['augmenters', 'models', 'evaluation'],
  ['nn'],
  ['data', 'tasks', 'store'],
  ['spec'],
  ['base'],
];
const ALL = LAYERS.flat();
const SCIENCE = ['augmenters', 'models', 'evaluation', 'nn'];
const TEMPORAL_USERS = ['client', 'workers', 'workflows'];

const folders = (names) => `^(\\.\\./)+(${names.join('|')})/`;

function forbiddenImports(folder) {
  const above = LAYERS.slice(
    0,
    LAYERS.findIndex((row) => row.includes(folder)),
  ).flat();
  const patterns = [];
  const forbid = (regex, message, allowTypeImports = false) => patterns.push({ regex, message, allowTypeImports });
  if (above.length > 0) forbid(folders(above), 'Imports point down the layers of docs/architecture.md.');
  if (folder !== 'nn') forbid('^onnxruntime', 'Only src/nn imports ONNX Runtime.');
  if (!TEMPORAL_USERS.includes(folder)) forbid('^@temporalio/', 'This layer knows nothing of Temporal.');
  if (SCIENCE.includes(folder)) forbid(folders(['store']), 'The science knows nothing of the store.');
  if (folder === 'models') forbid(folders(['augmenters']), 'A trainer imports no augmenter.');
  if (folder === 'spec') forbid('^(?!zod$|\\./)', 'src/spec imports only zod, and types.', true);
  if (folder === 'workflows') {
    const declarations = '(spec/|(augmenters|models)/index|steps/core|tasks/index)';
    forbid(`^\\.\\./(?!${declarations})`, 'Workflows import declarations, and only types from elsewhere.', true);
  }
  return patterns;
}

export default defineConfig(
  { ignores: ['dist/', '.tenfold/'] },
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } } },
  {
    files: ['templates/**/*.mjs'],
    languageOptions: {
      globals: Object.fromEntries(
        ['process', 'console', 'URL', 'fetch', 'crypto', 'TextDecoder'].map((name) => [name, 'readonly']),
      ),
    },
  },
  {
    files: ['**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'no-restricted-syntax': [
        'error',
        {
          selector: 'VariableDeclarator[id.type="ArrayPattern"] > ArrayExpression.init:not(:has(> SpreadElement))',
          message: 'Declare each variable in a statement of its own.',
        },
      ],
    },
  },
  ALL.map((folder) => ({
    files: [`src/${folder}/**/*.ts`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: forbiddenImports(folder) }] },
  })),
);
