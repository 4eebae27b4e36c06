import { until, type Folder } from './cli.js';

/** Runs `tenfold label` on a free port. */
export async function startLabel(folder: Folder, ...args: string[]) {
  const { child, ended, pid } = folder.start('label', '--port', '0', ...args);
  let printed = '';
  child.stdout.on('data', (text: string) => (printed += text));
  await until(() => printed.includes('\n'), ended);
  return { url: /http\S+/.exec(printed)![0], pid, stop: () => (child.kill('SIGTERM'), ended) };
}

export type LabelServer = Awaited<ReturnType<typeof startLabel>>;
