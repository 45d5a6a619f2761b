export * from './api';
export * from './client';
export * from './collection';
export * from './errors';
export * from './informer';
export * from './kimo-resources';
export * from './resources';
export type { Indexers } from './store';
