export { findPersonalData } from './personal-patterns.js';
export { PersonalValues } from './personal-values.js';
export { withStandIns } from './stand-ins.js';
