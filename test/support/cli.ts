import { execFileSync, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const MAIN = resolve('dist/cli/main.js');

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** For a file or a process that may go at any moment. */
function unlessGone<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code!)) return undefined;
    throw error;
  }
}

/** The arguments of the command that a message suggests after `lead`, as a shell splits them. */
export function suggestedIn(message: string, lead: string): string[] {
  const [, line] = new RegExp(`${lead}.*?\\btenfold (.*)`).exec(message) ?? [];
  if (!line) throw new Error(`No command follows "${lead}" in:\n${message}`);
  return execFileSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' })
    .trimEnd()
    .split('\n');
}

/** The built command, run in a folder as a user would. */
export class Folder {
  constructor(
    readonly path: string,
    readonly env: Record<string, string> = {},
    private readonly main = MAIN,
  ) {}

  /** The user's own store and servers are kept out of it. */
  get environment(): NodeJS.ProcessEnv {
    return {
      ...process.env,
      TENFOLD_HOME: '',
      TEMPORAL_ADDRESS: '',
      TENFOLD_STORE: '',
      TENFOLD_PROJECT: '',
      ...this.env,
    };
  }

  /** The command leads a process group, as it does in a terminal. */
  start(...args: string[]): { pid: number; child: ChildProcessWithoutNullStreams; ended: Promise<Ended> } {
    const child = spawn(process.execPath, [this.main, ...args], {
      cwd: this.path,
      env: this.environment,
      detached: true,
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text: string) => (output[name] += text));
    return { pid: child.pid!, child, ended: once(child, 'close').then(() => ({ code: child.exitCode, ...output })) };
  }

  run(...args: string[]): Promise<Ended> {
    return this.start(...args).ended;
  }

  /** Runs the command that a message suggests after `lead`. */
  follow(message: string, lead: string): Promise<Ended> {
    return this.run(...suggestedIn(message, lead));
  }

  async json<T>(...args: string[]): Promise<T> {
    const { code, stdout, stderr } = await this.run(...args, '--json');
    if (code !== 0) throw new Error(`tenfold ${args.join(' ')} ended with ${code}:\n${stderr}`);
    return JSON.parse(stdout) as T;
  }

  at(name: string): string {
    return resolve(this.path, name);
  }

  read(name: string): string {
    return readFileSync(this.at(name), 'utf8');
  }

  write(files: Record<string, string>): this {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(this.path, name), content);
    return this;
  }

  /** Every byte in the files under a folder. */
  dump(folder: string): string {
    const entries = readdirSync(join(this.path, folder), { recursive: true, withFileTypes: true });
    return entries
      .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), 'latin1') : []))
      .join();
  }

  /** The values of the store's records under a prefix. Only one that is gone counts as absent. */
  refs<T>(prefix: string): T[] {
    const folder = join(this.path, '.tenfold', 'store', prefix);
    const entries = unlessGone(() => readdirSync(folder, { recursive: true, withFileTypes: true })) ?? [];
    return entries
      .filter((entry) => entry.isFile() && !entry.name.includes('.'))
      .flatMap((entry) => unlessGone(() => readFileSync(join(entry.parentPath, entry.name), 'utf8')) ?? [])
      .map((json) => (JSON.parse(json) as { value: T }).value);
  }

  /** Whether a step whose title starts so is in hand. */
  isAt(title: string): boolean {
    return this.refs<{ title: string }[]>('working')
      .flat()
      .some((step) => step.title.startsWith(title));
  }

  finished(step: string): number {
    return this.refs<{ step: string }>('steps').filter((record) => record.step === step).length;
  }

  /** This folder's Temporal server and its host, which name it in their arguments. */
  servers(): number[] {
    return processes().flatMap(({ pid, command }) => (command.includes(join(this.path, '.tenfold')) ? pid : []));
  }

  /** Runs a command until `moment`, then kills it, its workers and its server without warning. */
  async crash(args: string[], moment: () => boolean): Promise<void> {
    const command = this.start(...args);
    await until(moment, command.ended);
    process.kill(-command.pid, 'SIGKILL');
    for (const pid of this.servers()) unlessGone(() => process.kill(pid, 'SIGKILL'));
    await command.ended;
  }
}

export function processes(): { pid: number; group: number; command: string }[] {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,pgid=,stat=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, group, , ...words]) => ({ pid: Number(pid), group: Number(group), command: words.join(' ') }));
}

/** Waits for a moment in a command's work, and fails if the command ends first. */
export async function until(moment: () => unknown, command: Promise<Ended>): Promise<void> {
  let ended: Ended | undefined;
  void command.then((result) => (ended = result));
  while (!(await moment())) {
    if (ended) throw new Error(`The command ended before the moment came:\n${ended.stderr}`);
    await setTimeout(50);
  }
}
