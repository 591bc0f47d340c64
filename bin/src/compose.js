import { findTool } from './find-tool.js';

/** For the test of the compose file, which needs no Docker engine. */
export function findCompose() {
  return findTool({
    title: 'Docker Compose 2 or later',
    program: 'docker-compose',
    versionArgs: ['version'],
    accepts: (output) => output.startsWith('Docker Compose version'),
    folders: ['/usr/libexec/docker/cli-plugins', '/usr/lib/docker/cli-plugins'],
    condaSpec: 'docker-compose=5',
    commands: {
      apt: 'sudo apt install docker-compose',
      dnf: 'sudo dnf install docker-compose',
      brew: 'brew install docker-compose',
    },
  });
}
