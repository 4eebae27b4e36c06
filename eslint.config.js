import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** A folder of src/ may import only from the folders after it, so no two form a cycle. knip finds cycles of files. */
const LEVELS = {
  waysIn: ['cli', 'api', 'view', 'serve'],
  durableWork: ['client', 'workers', 'workflows', 'activities'],
  products: ['labelling', 'export', 'registry', 'runs', 'pipelines'],
  science: ['augmenters', 'evaluation', 'models', 'inference'],
  engines: ['llm', 'nn', 'store', 'formats', 'privacy'],
  ground: ['data', 'base'],
};
const ALL = Object.values(LEVELS).flat();
const TEMPORAL_USERS = ['client', 'workers', 'workflows'];

const unplaced = readdirSync(new URL('src', import.meta.url)).filter((name) => !ALL.includes(name));
if (unplaced.length > 0) throw new Error(`Give src/${unplaced[0]} a level in eslint.config.js.`);

const folders = (names) => `^(\\.\\./)+(${names.join('|')})/`;

function forbiddenImports(folder) {
  const above = ALL.slice(0, ALL.indexOf(folder));
  const patterns = [];
  const forbid = (regex, message, allowTypeImports = false) => patterns.push({ regex, message, allowTypeImports });
  if (above.length > 0) forbid(folders(above), 'Imports point down the levels of docs/architecture.md.');
  if (folder !== 'nn') forbid('^onnxruntime', 'Only src/nn imports ONNX Runtime.', true);
  if (!TEMPORAL_USERS.includes(folder)) forbid('^@temporalio/', 'This level knows nothing of Temporal.');
  if (LEVELS.science.includes(folder)) forbid(folders(['store']), 'The science knows nothing of the store.');
  if (folder === 'workflows') forbid('^\\.\\./(?!pipelines/|base/)', 'Workflows import only types from there.', true);
  return patterns;
}

const restricting = (patterns) => ({ '@typescript-eslint/no-restricted-imports': ['error', { patterns }] });
const PAPERS = { regex: '/papers/', message: "Only a table imports what the papers' comparisons need." };

export default defineConfig(
  { ignores: ['dist/', '.tenfold/'] },
  js.configs.recommended,
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } } },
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
  ALL.flatMap((folder) => [
    { files: [`src/${folder}/**/*.ts`], rules: restricting([...forbiddenImports(folder), PAPERS]) },
    { files: [`src/${folder}/table.ts`], rules: restricting(forbiddenImports(folder)) },
  ]),
);
