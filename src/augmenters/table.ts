// The augmenters, by name. A new one is a folder and a line here.
export { namesAlone as 'label-names', none } from './label-names/entry.js';
export { distillation, lambada } from './lambada/entry.js';
export {
  lambadaPaper as 'lambada-paper',
  unlabelledData as 'unlabelled-data',
  unlabelledGpt as 'unlabelled-gpt',
} from './papers/lambada.js';
export { cbert, cvae, eda } from './papers/entry.js';
export { all, lwtr, mr, sis, sr } from './rules/entry.js';
export { selfTraining as 'self-training' } from './self-training/entry.js';
