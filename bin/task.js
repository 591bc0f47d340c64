import { launch } from './src/launch.js';

/** What `npm run NAME` starts. */
const tasks = {
  test: ['node_modules/.bin/jest'],
  'test:install': ['deploy/dist/install.check.js'],
  build: ['node_modules/.bin/tsc', '--build'],
  bench: ['apps/bench/dist/main.js'],
  faults: ['apps/faults/dist/main.js'],
  image: ['deploy/dist/assemble.js'],
  sample: ['deploy/dist/sample/make-sample.js'],
  openapi: ['apps/gateway/dist/openapi/write-file.js'],
  'settings-page': ['libs/runtime/dist/write-settings-page.js'],
  lint: ['node_modules/.bin/nx', 'run-many', '--targets=lint,format'],
};

const [name, ...args] = process.argv.slice(2);
await launch([...tasks[/** @type {keyof typeof tasks} */ (name)], ...args], {
  nodeOptions: name === 'test' ? ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'] : [],
});
