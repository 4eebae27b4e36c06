import { helpedRate, onTestRows, underCrossValidation, type Experiment, type Scenario } from './simulation.js';

const EXPERIMENTS = 1000;
const SEEDS = [1, 2, 3, 5];
const SCENARIOS: Omit<Scenario, 'seeds'>[] = [
  { task: 'classification', rows: 12, gain: 0, seedNoise: 0 },
  { task: 'classification', rows: 1000, gain: 0, seedNoise: 0 },
  { task: 'classification', rows: 1000, gain: 0, seedNoise: 1 },
  { task: 'classification', rows: 1000, gain: 0, seedNoise: 3 },
  { task: 'ner', rows: 200, gain: 0, seedNoise: 1 },
  { task: 'classification', rows: 1000, gain: 5, seedNoise: 0 },
  { task: 'classification', rows: 1000, gain: 5, seedNoise: 1 },
];

function printRow(name: string, experimentWith: (seeds: number) => Experiment): void {
  console.log(name, ...SEEDS.map((seeds) => `| ${helpedRate(experimentWith(seeds), EXPERIMENTS).toFixed(1)}`));
}

console.log(`"Helped" in % of ${EXPERIMENTS} experiments, with ${SEEDS.join(' | ')} seeds`);
for (const scenario of SCENARIOS) printRow(JSON.stringify(scenario), (seeds) => onTestRows({ ...scenario, seeds }));
printRow('cross-validation, no gain', underCrossValidation);
