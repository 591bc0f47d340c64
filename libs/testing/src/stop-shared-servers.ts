export { removeSharedServers as default } from './start-shared-servers.ts';
