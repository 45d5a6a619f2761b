import { readFileSync } from 'node:fs';

const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), 'utf8'));
const { paths } = readJson('tsconfig.base.json').compilerOptions;
const jsc = readJson('tools/build/swc-options.json');

// Jest's own ESM mode fails on Node 20, so the ESM-only packages are compiled to CommonJS.
const esmOnly =
  '@exodus|p-queue|p-timeout|@nestjs|@kubernetes|@noble|openid-client|oauth4webapi|jose|path-to-regexp|cookie|content-disposition|socks-proxy-agent|agent-base';

const tier = (displayName, testRegex) => ({
  displayName,
  testRegex,
  roots: ['<rootDir>/apps', '<rootDir>/libs', '<rootDir>/tools'],
  setupFiles: ['reflect-metadata'],
  testEnvironment: '<rootDir>/tools/build/jest-environment.mjs',
  transform: { '\\.(ts|m?js)$': ['@swc/jest', { swcrc: false, module: { type: 'commonjs' }, jsc }] },
  transformIgnorePatterns: [`/node_modules/(?!(.*/)?(${esmOnly})/)`],
  moduleNameMapper: Object.fromEntries(
    Object.entries(paths).map(([name, [path]]) => [`^${name}$`, `<rootDir>/${path}`]),
  ),
});

export default {
  // A ceiling for tests that wait on a cluster. No test asserts on speed.
  testTimeout: 180_000,
  testSequencer: '<rootDir>/tools/build/slowest-first-sequencer.mjs',
  projects: [
    tier('unit', '(?<!\\.int|\\.e2e|\\.ctfd)\\.spec\\.ts$'),
    tier('integration', '\\.int\\.spec\\.ts$'),
    tier('e2e', '\\.e2e\\.spec\\.ts$'),
    // These tests need a CTFd, so only `npm run test:ctfd` runs them.
    tier('ctfd', '\\.ctfd\\.spec\\.ts$'),
  ],
};
