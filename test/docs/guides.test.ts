// Every command of the guides, run by a shell as it is printed, on the bundled examples. The models are tiny, so of each
// `text` block only the first line is compared, and without its figures.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { until } from '../support/cli.js';
import { Project } from '../support/project.js';
import { exportPython } from '../support/python.js';
import { scratchFolders } from '../support/scratch.js';
import { blocksOf, pagesIn } from './pages.js';

const scratch = scratchFolders();

/** The packages are there already. */
const INSTALLS = /\b(pip|npm) install /;
const LISTENS = /^tenfold (view|serve|label(?!.* --(next|answers)))/;
const ADDRESS = /http:\/\/127\.0\.0\.1:\d+/;

/** A line without its figures, ids and plurals. Of a verdict only the start is left, as tiny models decide otherwise. */
const shapeOf = (line: string) =>
  line
    .replace(/^(New rows: \S+).*/, '$1')
    .replace(/\b[\da-f]{12}\b|\d+(?:[.,]\d+)*/g, 'N')
    .replace(/s\b/g, '');

async function withExamples(): Promise<Project> {
  const project = await new Project(scratch()).withTemporal();
  cpSync('examples', project.path, {
    recursive: true,
    filter: (path) => !/data$|\.tenfold$|\.(augmented|labelled)\./.test(path),
  });
  mkdirSync(project.at('bin'));
  symlinkSync(resolve('dist/cli/main.js'), project.at('bin/tenfold'));
  symlinkSync(resolve('node_modules'), project.at('node_modules'));
  project.env.PATH = [project.at('bin'), dirname(exportPython()), process.env.PATH].join(delimiter);
  return project;
}

test.each(pagesIn('docs/guides'))('%s', async (page) => {
  const project = await withExamples();
  const stops: (() => Promise<unknown>)[] = [];
  let address: string | undefined;

  async function listen(line: string): Promise<string> {
    const { child, ended } = project.start(...line.split(' ').slice(1), '--port', '0');
    stops.push(() => (child.kill('SIGINT'), ended));
    let printed = '';
    child.stdout.on('data', (text: string) => (printed += text));
    await until(() => (address = ADDRESS.exec(printed)?.[0]), ended);
    return printed;
  }

  async function run(line: string): Promise<string> {
    if (LISTENS.test(line)) return listen(line);
    const command = line.replace(ADDRESS, () => `--fail --noproxy '*' ${address}`);
    return (await promisify(execFile)('sh', ['-c', command], { cwd: project.path, env: project.environment })).stdout;
  }

  let printed = '';
  let compared = 0;
  try {
    for (const { language, lines } of blocksOf(page)) {
      if (language === 'sh') for (const line of lines.filter((each) => !INSTALLS.test(each))) printed = await run(line);
      if (language === 'text') expect(printed.split('\n').map(shapeOf)).toContain(shapeOf(lines[0]));
      if (language === 'tsv') {
        const widths = (rows: string[]) => rows.map((row) => row.split('\t').length);
        expect(widths(printed.replace(/\n$/, '').split('\n'))).toEqual(widths(lines));
      }
      if (language === 'json') {
        const fields = (json: string) => Object.keys(JSON.parse(json) as object);
        expect(fields(printed)).toEqual(expect.arrayContaining(fields(lines.join('\n'))));
      }
      if (['text', 'tsv', 'json'].includes(language)) compared++;
    }
  } finally {
    for (const stop of stops) await stop();
  }
  expect(compared).toBeGreaterThan(0);
});
