import { Option, type Command } from 'commander';
import { EXIT } from './failure.ts';
import { addHeader, identifier, idempotencyKey, list, moment, wholeNumber } from './option-types.ts';

type Options = Record<string, unknown>;
/** Takes the options, and then the arguments, which the declarations below give their types. */
type Action = (options: never, ...args: never[]) => Promise<void>;

const publish = () => import('./publish/publish.command.ts');
const webhooks = () => import('./webhooks.command.ts');
const events = () => import('./events.command.ts');

const ONLY_ENDPOINT = "the endpoint's id, unless the organization has only one";
const TIME = 'an age such as 6h, or a time such as 2027-01-02T15:04:05Z';
const FOOTER = `
Beside "godwit up" or "godwit dev" no setting is needed. Elsewhere, set GODWIT_URL and GODWIT_API_KEY.
Exit codes: 0 done, 1 refused, 2 wrong usage, 3 Godwit is away, 4 bad outcome, 130 interrupted.`;

/** Declares the commands that work through the REST API. */
export function addClientCommands(program: Command): void {
  declare(program, 'publish', 'publish one event, or a file or pipe of JSON lines', publish, 'publish', [
    `--org acme --type invoice.paid --data '{"amount": 42.10}'`,
    'events.jsonl',
    '--idempotency-key import-7 < events.jsonl',
  ])
    .argument('[file]', 'one event a line, as for POST /v1/events; "-" or nothing for standard input')
    .option('--type <type>', 'the type of one event')
    .option('--data <json>', 'its data, or @FILE')
    .option('--id <id>', 'its id, if you choose it')
    .option('--timestamp <time>', 'when it occurred, in RFC 3339 (default: now)')
    .option('--idempotency-key <key>', 'a repeat with the same key publishes nothing twice', idempotencyKey)
    .addOption(
      new Option('--from-line <number>', 'skip the lines before this one')
        .argParser(wholeNumber(1))
        .conflicts(['type', 'data', 'id', 'timestamp']),
    );

  addWebhookCommands(group(program, 'webhooks', "list and manage an organization's endpoints", 'test whk_…'));
  addEventCommands(group(program, 'events', 'look up events, and what became of them', 'show whe_…'));

  const attempts = () => import('./attempts.command.ts');
  logOptions(
    declare(program, 'attempts', "list or follow an endpoint's attempts", attempts, 'attempts', [
      'whk_… --org acme --status failed --since 6h',
      '--follow',
    ]),
  )
    .argument('[endpoint]', ONLY_ENDPOINT)
    .addOption(new Option('--status <status>', 'only these attempts').choices(['delivered', 'failed']))
    .option('--event <id>', 'only the attempts of this event')
    .addOption(new Option('-f, --follow', 'go on printing new attempts, oldest first').conflicts('until'));

  const replay = () => import('./replay.command.ts');
  declare(program, 'replay', 'send failed deliveries again, and wait for the outcome', replay, 'replay', [
    '--since 6h',
    'whk_… --org acme --since 3d --include-missed',
  ])
    .argument('[endpoint]', ONLY_ENDPOINT)
    .option('--since <time>', `what failed from then on: ${TIME} (default: 24h)`, moment)
    .option('--until <time>', 'and up to then (default: now)', moment)
    .option('--include-missed', 'also send what was never attempted, as during a pause')
    .option('--no-wait', 'end once the replay is requested');

  const status = () => import('./status.command.ts');
  declare(program, 'status', "show the services' lag and the worst endpoints", status, 'status', ['', '--json'], false);

  const listen = () => import('./listen.command.ts');
  declare(program, 'listen', 'receive webhooks on this machine, verify and print them', listen, 'listen', [
    "--org acme --events 'invoice.*'",
    '--secret whsec_… --port 3000',
  ])
    .addOption(
      new Option('--secret <secret>', 'of an endpoint of yours; without it, one is made for as long as this runs').env(
        'GODWIT_WEBHOOK_SECRET',
      ),
    )
    .addOption(
      new Option('--events <types>', 'what the endpoint that is made subscribes to (default: *)')
        .argParser(list)
        .conflicts('secret'),
    )
    .option('--port <port>', 'on 127.0.0.1', wholeNumber(1, 65535), 9000)
    .option('--answer <status>', 'the status to answer with, such as 500 to see retries', wholeNumber(200, 599), 204);
}

function addWebhookCommands(parent: Command): void {
  const fields = (command: Command) =>
    command
      .option('--description <text>', 'what it is for')
      .option('--rate-limit <count>', 'the most requests a second', wholeNumber(1))
      .option('--header <name: value>', 'a header to send; repeat it for more', addHeader);
  const onOne = (name: string, description: string, action: keyof Awaited<ReturnType<typeof webhooks>>, more = '') =>
    declare(parent, name, description, webhooks, action, [`whk_… --org acme${more}`]).argument('<endpoint>', 'its id');

  declare(parent, 'list', 'list the endpoints', webhooks, 'list', ['--org acme']);
  fields(
    declare(parent, 'create', 'create an endpoint, and show its secret this once', webhooks, 'create', [
      "https://example.com/webhooks --org acme --events 'invoice.*,order.paid'",
    ])
      .argument('<url>', 'where its webhooks go')
      .option('--events <types>', 'what it subscribes to, separated by commas', list, ['*']),
  );
  onOne('show', 'show an endpoint', 'show');
  fields(
    onOne('update', 'change an endpoint', 'update', ' --url https://example.com/new')
      .option('--url <url>', 'where its webhooks go')
      .option('--replace-headers', 'remove the headers that no --header names')
      .option('--events <types>', 'what it subscribes to, separated by commas', list),
  );
  onOne('pause', 'stop sending to an endpoint', 'pause');
  onOne('resume', 'send to a paused endpoint again', 'resume');
  onOne('test', 'send a test delivery', 'test').option('--type <type>', 'its event type');
  onOne('rotate-secret', 'make a new secret; the old one also signs for a while', 'rotateSecret');
  onOne('replays', "list an endpoint's latest replays", 'replays');
  onOne('delete', 'delete an endpoint, and cancel its retries', 'remove');
}

function addEventCommands(parent: Command): void {
  const states = ['delivered', 'pending', 'failed', 'missed', 'cancelled', 'unmatched'];
  logOptions(declare(parent, 'list', 'list events, newest first', events, 'list', ['--org acme --state failed']))
    .option('--type <type>', 'only this type')
    .addOption(new Option('--state <state>', 'only those with a delivery in this state').choices(states))
    .option('--endpoint <id>', 'only those for this endpoint');
  declare(parent, 'show', 'show an event, with its exact body', events, 'show', ['whe_…']).argument(
    '<event>',
    'its id',
  );
  declare(parent, 'resend', 'send one event again, delivered or not', events, 'resend', ['whe_… whk_…'])
    .argument('<event>', 'its id')
    .argument('[endpoint]', ONLY_ENDPOINT);
}

function logOptions(command: Command): Command {
  return command
    .option('--since <time>', `only after then: ${TIME}`, moment)
    .option('--until <time>', 'only before then', moment)
    .option('--limit <count>', 'how many of the newest to show', wholeNumber(1), 20);
}

function group(program: Command, name: string, description: string, example: string): Command {
  return withHelp(program.command(name).description(description), ['--org acme', example]);
}

/** A command whose code is loaded only to run it. `list` is what its group does when no other is named. */
function declare<Name extends string>(
  parent: Command,
  name: string,
  description: string,
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  action: Name,
  examples: string[],
  forOrganization = true,
): Command {
  const command = parent.command(name, { isDefault: name === 'list' }).description(description);
  if (forOrganization) command.option('--org <id>', 'the organization, unless the key sees only one', identifier);
  return withHelp(command, examples)
    .option('--json', 'print JSON, one object a line')
    .action(async () => {
      const [{ runClient }, module] = await Promise.all([import('./run-client.ts'), load()]);
      const args = command.processedArgs as never[];
      await runClient((signal) => module[action]({ ...command.opts<Options>(), signal } as never, ...args));
    });
}

function withHelp(command: Command, examples: string[]): Command {
  const pathOf = (each: Command | null): string => (each ? `${pathOf(each.parent)} ${each.name()}` : ' ');
  const lines = examples.map((example) => `${pathOf(command)} ${example}`.trimEnd());
  return command
    .addHelpText('after', `\nExamples:\n${lines.join('\n')}\n${FOOTER}`)
    .showHelpAfterError(`See "${pathOf(command).trim()} --help".`)
    .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT.usage));
}
