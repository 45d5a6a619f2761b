export * from './backend';
export * from './events';
export * from './flag-submission.dto';
