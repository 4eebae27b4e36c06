import { loadLinear } from '../heads/linear.js';
import { byHead } from '../model.js';
import { trainLabelSets } from './label-sets.js';
import { prototype } from './prototype.js';

export const code = byHead(
  { label: (...training) => prototype.train(...training), labels: trainLabelSets },
  loadLinear,
);
