import { Argument, program } from 'commander';
import { addClientCommands } from './client/commands.ts';
import { serviceNames, type ServiceName } from './services.ts';

// Each command loads its own code, so that none pays for the others.
program
  .name('godwit')
  .description('Signs, delivers, retries and logs webhooks. Settings are GODWIT_* environment variables.');

program
  .command('dev')
  .description('a playground in its own data folder, with a demo organization and receiver')
  .action(async () => (await import('./dev.command.ts')).dev());

program
  .command('up')
  .description('the whole product on this machine, with its own Kafka and PostgreSQL unless the settings name others')
  .action(async () => (await import('./up.command.ts')).up());

program
  .command('run')
  .description('only the given services, for a cluster')
  .addArgument(new Argument('<services...>', 'the services to run').choices(serviceNames))
  .action(async (names: ServiceName[]) => (await import('./run.command.ts')).run(names));

program
  .command('health')
  .description('the stored health of endpoints')
  .command('rebuild')
  .description('rebuild it from Kafka, beside a running or a stopped install')
  .action(async () => (await import('./health.command.ts')).rebuild());

addClientCommands(program);

await program.parseAsync();
