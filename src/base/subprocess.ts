// Calls between a process and its child. A network blocks its thread, so each runs in a child that can be ended at once.
import { fork, type ChildProcess } from 'node:child_process';
import { createBirpc, type BirpcReturn } from 'birpc';
import { errorCode, ExplainedError, isExplained } from './errors.js';

type Channel = Pick<ChildProcess, 'send' | 'on'>;
type Message = { e?: Error };

export class ProcessEnded extends ExplainedError {}

/** An error crosses as plain data, so that it keeps its name and what `isExplained` needs. */
const plainError = (error: Error) => ({
  ...{ name: error.name, message: error.message, stack: error.stack },
  ...{ code: errorCode(error), explained: isExplained(error) },
});

function connect<Remote extends object>(channel: Channel, own: object): BirpcReturn<Remote, object> {
  return createBirpc<Remote, object>(own, {
    // The other side may have ended, which `exit` or `disconnect` reports.
    post: (message: object) => channel.send(message, () => undefined),
    on: (receive) => channel.on('message', receive),
    serialize: (message: Message) => ({ ...message, e: message.e && plainError(message.e) }),
    deserialize: (message: Message) => ({ ...message, e: message.e && Object.assign(new Error(), message.e) }),
    timeout: -1,
  });
}

export class Subprocess<Remote extends object> {
  /** Its functions. Once it has ended, they reject with `ProcessEnded`. */
  readonly call: BirpcReturn<Remote, object>;
  readonly ended: Promise<ProcessEnded>;
  isAlive = true;
  private readonly child: ChildProcess;

  /** `title` starts the message of its end, and `own` has the functions that it may call. */
  constructor(main: URL, title: string, own: object = {}) {
    // Its output goes nowhere, since a crash could print a user's text.
    this.child = fork(main, { execArgv: [], serialization: 'advanced', stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    this.call = connect<Remote>(this.child, own);
    this.ended = new Promise((resolve) => {
      const end = (cause: number | Error | null, signal?: string | null) => {
        const error = new ProcessEnded(`${title} ended (${signal ?? String(cause)}). It may have run out of memory.`);
        this.isAlive = false;
        this.call.$close(error);
        resolve(error);
      };
      this.child.on('exit', end).on('error', end);
    });
  }

  async kill(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.ended;
  }
}

/** In a child: answers its parent's calls, and ends when the parent does. It gives the parent's functions. */
export function serveParent<Parent extends object>(own: object): BirpcReturn<Parent, object> {
  process.on('disconnect', () => process.exit());
  // A signal may reach the whole process group. The parent decides what happens.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
  return connect<Parent>(process as unknown as Channel, own);
}
