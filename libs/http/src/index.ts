export * from './event-stream';
export * from './http-app';
export * from './parse';
export * from './problem';
