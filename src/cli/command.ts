import type { Command } from 'commander';

export const ending = { code: 0 };

/** Its arguments, then its options. It returns the exit code. */
type Handler = (...args: never[]) => Promise<number>;

/** Adds a command whose code is loaded only when it runs, so that --help is quick. */
export function command(parent: Command, usage: string, description: string, load: () => Promise<Handler>): Command {
  const added = parent.command(usage).description(description).option('--json', 'print the result as JSON');
  return added.action(async (...args: unknown[]) => {
    ending.code = await (await load())(...([...args.slice(0, -2), added.optsWithGlobals()] as never[]));
  });
}
