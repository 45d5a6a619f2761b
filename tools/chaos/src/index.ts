export { KINDS_OF_FAULT } from './faults';
export { bundleWithout, type GuardName, GUARDS, removeGuard } from './guards';
export { garbage } from './scenarios/garbage';
export { natsOutage } from './scenarios/nats-outage';
export { crowdedCap, parallelStarts } from './scenarios/races';
export { soak } from './scenarios/soak';
export { takeover } from './scenarios/takeover';
export { CHAOS_STACK } from './set-up';
export { QUOTA } from './trial';
