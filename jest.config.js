export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript' } } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  // Tests that train use every core, so files run one at a time, in a worker that is replaced when it grows.
  maxWorkers: 1,
  workerIdleMemoryLimit: '1500MB',
  // A guard against hangs, not a measure of speed.
  testTimeout: 600_000,
};
