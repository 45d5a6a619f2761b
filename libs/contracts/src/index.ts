export * from './admin-views';
export * from './connection-views';
export * from './flags';
export * from './health';
export * from './history';
export * from './instance-event';
export * from './problems';
export * from './views';
