import type { ModelEntry } from './entry.js';
import type { ModelName } from './spec.js';
import * as table from './table.js';

export const MODELS: Record<ModelName, ModelEntry> = table;
