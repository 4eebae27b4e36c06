export { withStandIns } from './stand-ins.js';
export { findPersonalData, type PersonalData } from './personal-patterns.js';
