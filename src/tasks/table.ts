// The tasks, by name. No other file asks which one it has.
export { classification } from './classification.js';
export { ner } from './ner.js';
