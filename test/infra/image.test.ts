import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { matchesGlob, relative } from 'node:path';
import { expect, test } from '@jest/globals';

const RULES = readFileSync('.dockerignore', 'utf8').match(/^[^#\s].*/gm)!;

/** As in Docker, the last rule that matches the file or a folder above it decides. */
function isAdmitted(file: string): boolean {
  const paths = file.split('/').map((_, i, parts) => parts.slice(0, i + 1).join('/'));
  const rule = RULES.findLast((each) => paths.some((path) => matchesGlob(path, each.replace(/^!/, ''))));
  return rule?.startsWith('!') ?? true;
}

/** The project's own files that the compiler reaches through imports. */
function reachedFrom(...args: string[]): string[] {
  const tsc = ['node_modules/typescript/bin/tsc', '--listFilesOnly', ...args];
  const files = execFileSync(process.execPath, tsc, { encoding: 'utf8' }).trim().split('\n');
  return files.map((file) => relative('.', file)).filter((file) => !file.includes('node_modules/'));
}

test("an image's build gets every file that it reads, and no data or secret", () => {
  const needed = [
    ...[
      'package.json',
      'package-lock.json',
      'tsconfig.json',
      'tsconfig.build.json',
      'templates/view.css',
      'infra/prune.js',
    ],
    ...reachedFrom('--ignoreConfig', '--noEmit', '--allowJs', '--module', 'nodenext', 'infra/build.js'),
    ...reachedFrom('--project', 'tsconfig.build.json'),
    ...reachedFrom('--project', 'src/view/browser'),
  ];
  expect(needed).toEqual(expect.arrayContaining(['infra/bundle.js', 'src/cli/main.ts']));
  expect(needed.filter((file) => !isAdmitted(file))).toEqual([]);
  expect(['infra/.env', 'examples/requests.csv'].filter(isAdmitted)).toEqual([]);
});
