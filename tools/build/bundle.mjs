// Bundles <project root>/src/main.ts into dist/<name>/main.mjs, one file that runs without node_modules.
import { readFile } from 'node:fs/promises';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';

const [root, name] = process.argv.slice(2);
const jsc = JSON.parse(await readFile(new URL('swc-options.json', import.meta.url), 'utf8'));

// esbuild emits no decorator metadata, and without it Nest silently injects nothing.
const swc = {
  name: 'swc',
  setup(plugin) {
    plugin.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const { code } = await transformFile(path, { swcrc: false, jsc });
      return { contents: code, loader: 'js' };
    });
  },
};

// Nest loads these only for transports and platforms that KIMO does not use.
const optionalNestPeers = [
  '@nestjs/websockets',
  '@nestjs/platform-express',
  '@fastify/static',
  '@fastify/view',
  '@fastify/multipart',
  '@grpc/*',
  '@nats-io/*',
  'kafkajs',
  'mqtt',
  'ioredis',
  'amqplib',
  'amqp-connection-manager',
];

await build({
  entryPoints: [`${root}/src/main.ts`],
  outfile: `dist/${name}/main.mjs`,
  tsconfig: 'tsconfig.base.json',
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  keepNames: true,
  logLevel: 'warning',
  plugins: [swc],
  external: optionalNestPeers,
  banner: {
    js: [
      '#!/usr/bin/env node',
      "import { createRequire as __createRequire } from 'node:module';",
      'const require = __createRequire(import.meta.url), __dirname = import.meta.dirname;',
    ].join('\n'),
  },
});
