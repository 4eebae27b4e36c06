import { stepsIn } from '../../base/step.js';

const defineStep = stepsIn(() => import('./step-code.js'));

export const ask = defineStep('ask', { version: 4, title: 'asking for rows' });
export const readWritten = defineStep('readWritten', { version: 1, title: 'reading the new rows', quick: true });
export const screenWritten = defineStep('screenWritten', { version: 1, title: 'screening' });
export const filterWritten = defineStep('filterWritten', { version: 2, title: 'filtering' });
