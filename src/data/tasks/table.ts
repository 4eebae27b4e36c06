// The tasks, by name. No other file asks which one it has.
export { classification } from './classification.js';
export { joint } from './joint.js';
export { multiLabel as 'multi-label' } from './multi-label.js';
export { ner } from './ner.js';
