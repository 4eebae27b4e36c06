import { byHead } from '../by-head.js';
import { loadLinear } from '../heads/linear.js';
import { trainLabelSets } from './label-sets.js';
import { embedding } from './embedding.js';

export const code = byHead(
  { label: (...training) => embedding.train(...training), labels: trainLabelSets },
  loadLinear,
);
