// The models, by name. A new one is a folder and a line here.
export { bert } from './papers/bert/entry.js';
export { blend, ensemble } from './blend/entry.js';
export { bertCrf as 'bert-crf', bilstmCrf as 'bilstm-crf' } from './crf/entry.js';
export { embedding } from './embedding/entry.js';
export {
  blendCrf as 'blend-crf',
  ensembleCrf as 'ensemble-crf',
  prototypeCrf as 'prototype-crf',
} from './joint/entry.js';
export { lstm } from './papers/lstm/entry.js';
export { prototype } from './prototype/entry.js';
export { staticVectors as static } from './static/entry.js';
export { svm } from './svm/entry.js';
