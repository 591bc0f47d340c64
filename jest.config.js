const project = {
  roots: ['<rootDir>/apps', '<rootDir>/deploy', '<rootDir>/examples', '<rootDir>/libs'],
  modulePathIgnorePatterns: ['/dist/'],
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironmentOptions: { customExportConditions: ['godwit-source', 'node'] },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2024',
          parser: { syntax: 'typescript', decorators: true },
          transform: {
            legacyDecorator: true,
            decoratorMetadata: true,
            useDefineForClassFields: false,
            verbatimModuleSyntax: true,
          },
        },
      },
    ],
  },
};

export default {
  maxWorkers: 2,
  testTimeout: 90_000,
  projects: [
    { ...project, displayName: 'unit', testRegex: '(?<!\\.int|\\.e2e)\\.spec\\.ts$' },
    {
      ...project,
      displayName: 'servers',
      testRegex: '\\.(int|e2e)\\.spec\\.ts$',
      globalSetup: '<rootDir>/libs/testing/dist/start-shared-servers.js',
      globalTeardown: '<rootDir>/libs/testing/dist/stop-shared-servers.js',
    },
  ],
};
