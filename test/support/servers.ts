// The Temporal server and the S3 server that the whole suite shares. As a program, it runs them until its stdin closes.
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Stack } from '../../infra/stack.js';

const shared = process.env.TENFOLD_TEST_SERVERS;

/** The suite's servers, which `stop` leaves running. A test file that runs by itself starts its own in `folder`. */
export async function sharedStack(folder: string): Promise<Stack> {
  if (!shared) return (await Stack.open(folder)).start();
  while (!existsSync(join(shared, 'ready'))) await setTimeout(100);
  return Stack.open(shared);
}

if (process.argv[2] === 'serve') {
  const stack = await Stack.open(shared!);
  try {
    await stack.start().finally(() => writeFileSync(join(shared!, 'ready'), ''));
    await once(process.stdin.resume(), 'end');
  } finally {
    await stack.stop();
  }
}
