// Brings up the team stack until Ctrl-C: npm run stack [-- FOLDER]
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stopSignal } from '../src/cli/standing.js';
import { Stack } from './stack.js';

const stack = await Stack.open(process.argv[2] ?? join('.tenfold', 'stack'));
const stopped = once(stopSignal(), 'abort');
try {
  console.error('Starting the servers, which takes about 20 seconds.');
  await stack.start();
  const file = join(stack.folder, 'env.sh');
  await writeFile(
    file,
    Object.entries(stack.env)
      .map(([name, value]) => `export ${name}=${value}\n`)
      .join(''),
    { mode: 0o600 },
  );
  console.log(
    `Temporal and SeaweedFS are up. In other terminals:\n  source ${file}\n  tenfold worker\n  tenfold run FILE`,
  );
  await stopped;
} finally {
  await stack.stop();
}
