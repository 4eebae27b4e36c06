// Lints and tests side by side, and fails if either does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

const jest = ['--experimental-vm-modules', '--no-warnings', 'node_modules/jest/bin/jest.js', ...process.argv.slice(2)];
const children = {
  lint: spawn('npm run --silent lint', { shell: true, stdio: 'inherit' }),
  jest: spawn(process.execPath, jest, { stdio: 'inherit' }),
};
await Promise.all(Object.values(children).map((child) => once(child, 'exit')));
for (const [name, { exitCode }] of Object.entries(children)) {
  if (exitCode === 0) continue;
  console.error(`${name} failed.`);
  process.exitCode = 1;
}
