import { byHead } from '../by-head.js';
import { loadLinear } from '../heads/linear.js';
import { trainLabelSets } from './label-sets.js';
import { prototype } from './prototype.js';

export const code = byHead(
  { label: (...training) => prototype.train(...training), labels: trainLabelSets },
  loadLinear,
);
