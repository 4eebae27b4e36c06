import type { ModelName } from '../spec/names.js';
import type { ModelEntry } from './entry.js';
import * as table from './table.js';

export const MODELS: Record<ModelName, ModelEntry> = table;
