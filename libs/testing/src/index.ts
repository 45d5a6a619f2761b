export * from './api-client';
export * from './eventually';
export * from './fixtures';
export * from './scratch-dir';
export * from './sse-reader';
export * from './use-kimo';
export * from './webhook-receiver';
export * from './world';
