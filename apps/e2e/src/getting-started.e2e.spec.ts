import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '@godwit/servers';
import { eventually, newTestInstall } from '@godwit/testing';
import { launchBrowser } from '@godwit/testing/browser';

const ROOT = join(import.meta.dirname, '../../..');
const START_TIMEOUT_MS = 120_000;

const running = new Set();
let home, env, browser, page;

// The time allows for installing Chromium.
beforeAll(async () => {
  browser = await launchBrowser();
  home = mkdtempSync(join(tmpdir(), 'godwit home '));
  const install = Object.entries(await newTestInstall()).filter(([name]) => /_(KAFKA|DATABASE)_|_PORT$/.test(name));
  env = { ...Object.fromEntries(install), PATH: process.env.PATH, HOME: home, npm_config_update_notifier: 'false' };
  // The page runs as it is written, but for the ports, which may be taken here, and on the tests' servers.
  const receiverPort = await freePort();
  page = readFileSync(join(ROOT, 'docs/getting-started.md'), 'utf8')
    .replaceAll(/:(7400|9000)\b/g, (_, port) => `:${port === '7400' ? env.GODWIT_PORT : receiverPort}`)
    .replace('-- listen', `-- listen --port ${receiverPort}`);
}, 600_000);

afterAll(async () => {
  await Promise.all([...running].map((run) => run.signal('SIGKILL')).concat(browser?.close()));
  rmSync(home, { recursive: true, maxRetries: 5 });
});

it('takes a reader of "Getting started" from the first event to a recovery in the dashboard', async () => {
  const [up, shorthand, addCustomer, listen, publish, publishAnother, attempts, portal, replay, makeKey, ...untested] =
    page.match(/(?<=^```sh\n).*?(?=^```$)/gms);
  expect(untested).toEqual([]);
  const type = async (commands) => {
    const run = terminal(shorthand + commands);
    expect([await run.exitCode, run.output]).toEqual([0, expect.not.stringContaining('"error"')]);
    return run.output;
  };

  const godwit = terminal(up);
  await godwit.prints('Godwit is ready');
  const [secret] = /whsec_[^"]+/.exec(await type(addCustomer));
  const startReceiver = () => terminal(listen.replace('whsec_…', secret)).prints('Listening');

  const receiver = await startReceiver();
  await type(publish);
  await receiver.prints(/verified.*"invoice": 1, "amount": 42\.10/s);

  await receiver.signal('SIGINT');
  await type(publishAnother);
  await eventually(async () => expect((await type(attempts)).match(/\bfailed\b/g)).toHaveLength(2), 60_000);

  const repaired = await startReceiver();
  const tab = await browser.newPage();
  await tab.goto(JSON.parse(await type(portal)).url);
  await tab.locator('tbody a').click();
  await tab.getByRole('button', { name: /press \*\*(.+?)\*\*/.exec(page)[1], exact: true }).click();
  await repaired.prints(/verified.*"invoice": 2/s);
  await tab.getByText('The replay delivered 1 event').waitFor();
  await tab.getByText('Active', { exact: true }).waitFor();

  expect(await type(replay)).toMatch(/completed.*Selected:? +0/s);
  expect(JSON.parse(await type(makeKey)).key).toMatch(/^gw_pub_/);
}, 300_000);

/** Runs the commands in a process group of their own, as a terminal does. */
function terminal(commands) {
  const shell = spawn('bash', ['-ec', commands], { cwd: ROOT, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const run = {
    output: '',
    exitCode: once(shell, 'close').then(([code]) => (running.delete(run), code)),
    prints: (text) => eventually(() => (expect(run.output).toMatch(text), run), START_TIMEOUT_MS),
    signal: (signal) => (process.kill(-shell.pid, signal), run.exitCode),
  };
  for (const stream of [shell.stdout, shell.stderr]) stream.on('data', (text) => (run.output += text));
  running.add(run);
  return run;
}
