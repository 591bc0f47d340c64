import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const libraries = ['type:contracts', 'type:policy', 'type:io'];

/** Services never import each other: they meet in Kafka, and only the command line composes them. */
const depConstraints = [
  { sourceTag: 'type:contracts', onlyDependOnLibsWithTags: [] },
  { sourceTag: 'type:policy', onlyDependOnLibsWithTags: ['type:contracts'] },
  { sourceTag: 'type:io', onlyDependOnLibsWithTags: libraries },
  { sourceTag: 'type:service', onlyDependOnLibsWithTags: libraries },
  { sourceTag: 'type:cli', onlyDependOnLibsWithTags: [...libraries, 'type:service'] },
  { sourceTag: 'type:testing', onlyDependOnLibsWithTags: libraries },
  { sourceTag: 'type:browser', onlyDependOnLibsWithTags: [] },
  { sourceTag: 'type:kit', onlyDependOnLibsWithTags: [] },
  { sourceTag: 'type:example', onlyDependOnLibsWithTags: ['type:kit'] },
  { sourceTag: 'type:harness', onlyDependOnLibsWithTags: [...libraries, 'type:kit', 'type:testing'] },
  { sourceTag: 'type:workspace', onlyDependOnLibsWithTags: [] },
];

const boundaries = (allow) => ({ '@nx/enforce-module-boundaries': ['error', { depConstraints, allow }] });

export default defineConfig(
  { ignores: ['**/dist', '.nx'] },
  js.configs.recommended,
  ts.configs.strictTypeChecked,
  {
    plugins: { '@nx': nx },
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      ...boundaries([]),
      eqeqeq: 'error',
      'no-undef': 'off',
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      // Nest declares its option bags as classes.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    ignores: ['libs/kafka/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ group: ['kafkajs', 'kafkajs/*'], message: 'Use @godwit/kafka.' }] },
      ],
    },
  },
  { files: ['apps/dashboard/src/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ['**/*.spec.ts', '**/*.config.js'],
    extends: [ts.configs.disableTypeChecked],
    rules: boundaries(['@godwit/testing']),
  },
);
