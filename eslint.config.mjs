import nx from '@nx/eslint-plugin';
import reactHooks from 'eslint-plugin-react-hooks';
import tseslint from 'typescript-eslint';

/** What each layer may import. Only libs/bus knows `nats`, so a change of client touches one library. */
const layers = {
  contract: ['contract'],
  runtime: ['contract', 'io', 'runtime'],
  io: ['contract'],
  bus: ['contract', 'runtime'],
  'controller-runtime': ['contract', 'runtime', 'io', 'bus', 'controller-runtime'],
  service: ['contract', 'runtime', 'io', 'bus', 'controller-runtime'],
  browser: ['contract'],
  cluster: ['contract', 'io'],
  tool: ['contract', 'runtime', 'io', 'cluster', 'tool', 'testing'],
  cli: ['contract', 'runtime', 'io', 'cluster', 'tool'],
  testing: ['contract', 'runtime', 'io', 'bus', 'cluster', 'tool', 'testing'],
};
const noIo = ['nats', '@nestjs/*', '@kubernetes/*', 'fastify', 'pino'];
const banned = (layer) => (layer === 'contract' ? noIo : layer === 'bus' ? [] : ['nats']);
const noNodeModules = { group: ['node:*'], message: 'This code runs in a browser, which has no Node.js modules.' };

export default tseslint.config(
  { ignores: ['dist', '.nx', '.kimo', 'coverage'] },
  tseslint.configs.strict,
  {
    files: ['**/*.ts', '**/*.tsx'],
    plugins: { '@nx': nx },
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/await-thenable': 'error',
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/no-unused-vars': [
        'error',
        { ignoreRestSiblings: true, argsIgnorePattern: '^_', varsIgnorePattern: '^_$' },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: ['**/*.spec.ts'],
    rules: {
      '@typescript-eslint/no-unsafe-argument': 'error',
      '@typescript-eslint/no-unsafe-assignment': 'error',
      '@typescript-eslint/no-unsafe-member-access': 'error',
      '@typescript-eslint/no-unsafe-return': 'error',
      '@nx/enforce-module-boundaries': [
        'error',
        {
          depConstraints: Object.entries(layers).map(([layer, allowed]) => ({
            sourceTag: `layer:${layer}`,
            onlyDependOnLibsWithTags: allowed.map((name) => `layer:${name}`),
            bannedExternalImports: banned(layer),
          })),
        },
      ],
    },
  },
  {
    files: ['apps/console/src/**/*.{ts,tsx}'],
    ignores: ['**/*.spec.ts'],
    extends: [reactHooks.configs.flat.recommended],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            noNodeModules,
            {
              group: ['@kimo/*', '!@kimo/contracts', '!@kimo/primitives'],
              allowTypeImports: true,
              message: 'Only @kimo/contracts and @kimo/primitives are safe for a browser. Import only types from here.',
            },
          ],
        },
      ],
      '@typescript-eslint/no-import-type-side-effects': 'error',
    },
  },
  {
    files: ['libs/{contracts,primitives}/src/**/*.ts'],
    ignores: ['**/*.spec.ts'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            noNodeModules,
            {
              regex: '^(?!\\.|node:)',
              allowTypeImports: true,
              message: 'The console bundles this library, so it may import only types from other libraries.',
            },
          ],
        },
      ],
      '@typescript-eslint/no-import-type-side-effects': 'error',
    },
  },
);
