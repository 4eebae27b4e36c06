export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript' } } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // Many tests wait for servers, so three files keep two cores busy. A worker that has grown is replaced.
  maxWorkers: 3,
  workerIdleMemoryLimit: '1500MB',
  // A guard against hangs, not a measure of speed.
  testTimeout: 600_000,
};
