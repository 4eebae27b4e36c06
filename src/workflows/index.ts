export { runWorkflow } from './run.js';
export { sampleWorkflow } from './sample.js';
