// Follows a page as its reader would: a shell runs each command in the folder of the examples, and Node.js each script.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import { until, type Folder } from '../support/cli.js';
import { exportPython } from '../support/python.js';
import { blocksOf } from './pages.js';

/** The test has installed the packages, and has set the variables to its own servers. */
const SET_UP = /^((pip|npm) install|export) /;
const STANDING = /^tenfold (view|serve|worker|label(?!.* --(next|answers)))/;
const ADDRESS = /http:\/\/127\.0\.0\.1:\d+/;

/** Copies the examples into a folder, and installs this build there. */
export function withExamples<Place extends Folder>(folder: Place): Place {
  cpSync('examples', folder.path, {
    recursive: true,
    filter: (path) => !/(data|model|\.tenfold)$|\.(augmented|labelled)\./.test(path),
  });
  for (const name of ['bin', 'node_modules']) mkdirSync(folder.at(name));
  symlinkSync(resolve('dist/cli/main.js'), folder.at('bin/tenfold'));
  symlinkSync(resolve('.'), folder.at('node_modules/tenfold'));
  for (const name of readdirSync('node_modules').filter((each) => each.startsWith('onnxruntime')))
    symlinkSync(resolve('node_modules', name), folder.at(`node_modules/${name}`));
  folder.env.PATH = [folder.at('bin'), dirname(exportPython()), process.env.PATH].join(delimiter);
  return folder;
}

export interface Output {
  /** The lines of a `text` block. */
  shown: string[];
  /** What the command before it printed. */
  printed: string;
}

/** It fails if a command does. */
export async function follow(page: string, folder: Folder): Promise<Output[]> {
  const stops: (() => Promise<unknown>)[] = [];
  let address: string | undefined;

  async function leaveRunning(line: string): Promise<string> {
    const [, command, ...args] = line.replace(/ +#.*/, '').split(' ');
    const { child, ended } = folder.start(command, ...args, ...(command === 'worker' ? [] : ['--port', '0']));
    stops.push(() => (child.kill('SIGINT'), ended));
    let printed = '';
    child.stdout.on('data', (text: string) => (printed += text));
    await until(() => ADDRESS.test(printed) || printed.includes('Worker ready'), ended);
    address = ADDRESS.exec(printed)?.[0];
    return printed;
  }

  async function execute(program: string, ...args: string[]): Promise<string> {
    return (await promisify(execFile)(program, args, { cwd: folder.path, env: folder.environment })).stdout;
  }

  function run(line: string): Promise<string> {
    if (STANDING.test(line)) return leaveRunning(line);
    return execute(
      'sh',
      '-c',
      line.replace(ADDRESS, () => `--fail --noproxy '*' ${address}`),
    );
  }

  const outputs: Output[] = [];
  let printed = '';
  try {
    for (const { language, lines } of blocksOf(page)) {
      if (language === 'sh') for (const line of lines.filter((each) => !SET_UP.test(each))) printed = await run(line);
      if (language === 'js') {
        folder.write({ 'script.mjs': lines.join('\n') });
        printed = await execute(process.execPath, 'script.mjs');
      }
      if (language === 'text') outputs.push({ shown: lines, printed });
    }
  } finally {
    for (const stop of stops) await stop();
  }
  return outputs;
}
