export { runWorkflow } from './run.js';
export { handOverWorkflow, sampleWorkflow } from './sample.js';
export { firingWorkflow } from './firing.js';
