export * from './backend';
export * from './events';
