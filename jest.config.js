export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript' } } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // Tests that train use several cores and a few GB, so two files run at a time, in workers that are replaced when they grow.
  maxWorkers: 2,
  workerIdleMemoryLimit: '1500MB',
  // A guard against hangs, not a measure of speed.
  testTimeout: 600_000,
};
