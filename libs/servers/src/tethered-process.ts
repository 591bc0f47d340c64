import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { lockFolder } from '@godwit/launcher';
import { StartupError } from '@godwit/runtime/startup-error';
import { appendToLog } from './server-log.ts';

export interface Command {
  /** For messages. */
  name: string;
  /** Holds the log, and is locked for as long as the program or any child of it lives. */
  folder: string;
  program: string;
  args: string[];
  cwd: string;
  env?: NodeJS.ProcessEnv;
  account?: { uid: number; gid: number };
  /** Opened for the program, as descriptors from {@link FIRST_OPENED_FD} on. */
  opened?: string[];
  /** Ends the program and its children at once. */
  abortSignal: 'SIGKILL' | 'SIGQUIT';
  /** Runs once nothing else uses the folder. */
  beforeStart?: () => Promise<void>;
}

export const FIRST_OPENED_FD = 4;
const LOCK_WAIT_MS = 30_000;

/**
 * The shell becomes the program, and leaves a watcher beside it. The watcher's input closes when Godwit ends, however
 * that happens. It then signals its own process group, whose id no other process can have been given.
 */
const TETHER = 'exec 9<&0 </dev/null; (read -r _ <&9; kill -s "$0" 0) & exec "$@" 9<&-';

const living = new Set<TetheredProcess>();

/** A program that does not hear the terminal's Ctrl-C, yet never outlives this process. */
export class TetheredProcess {
  /** Its exit code, once its children have gone too. */
  readonly ended: Promise<number | null>;

  private constructor(
    readonly child: ChildProcess,
    private readonly command: Command,
    unlock: () => void,
  ) {
    living.add(this);
    for (const output of [child.stdout, child.stderr])
      output?.setEncoding('utf8').on('data', (text: string) => appendToLog(this.logPath, text));
    child.on('error', (error) => appendToLog(this.logPath, `${error.message}\n`));
    this.ended = new Promise((resolve) =>
      child.once('close', (code) => {
        living.delete(this);
        unlock();
        resolve(code);
      }),
    );
  }

  static async start(command: Command): Promise<TetheredProcess> {
    const { name, folder, program, args, cwd, env, account, opened = [], abortSignal } = command;
    const lock = await lockFolder(folder, LOCK_WAIT_MS);
    if (!lock) throw new StartupError(`Another ${name} still uses ${folder}: stop it, and start again.`);
    const fds: number[] = [];
    try {
      await command.beforeStart?.();
      for (const path of opened) fds.push(openSync(path, 'r'));
      const child = spawn('/bin/sh', ['-c', TETHER, abortSignal.slice('SIG'.length), program, ...args], {
        ...account,
        cwd,
        env: { ...withoutSettings(process.env), ...env },
        detached: true,
        stdio: ['pipe', 'pipe', 'pipe', lock.fd, ...fds],
      });
      return new TetheredProcess(child, command, lock.release);
    } catch (error) {
      lock.release();
      throw error;
    } finally {
      for (const fd of fds) closeSync(fd);
    }
  }

  /** Runs a program that ends by itself. */
  static async run(command: Command): Promise<void> {
    const running = await TetheredProcess.start(command);
    if ((await running.ended) !== 0) throw running.failure('could not prepare its data');
  }

  async end(signal: NodeJS.Signals = this.command.abortSignal): Promise<void> {
    this.child.kill(signal);
    await this.ended;
  }

  failure(what: string): StartupError {
    return new StartupError(`${this.command.name} ${what}: see the end of ${this.logPath} for the cause.`);
  }

  private get logPath(): string {
    return join(this.command.folder, 'server.log');
  }
}

/** Ends at once every server of this process, also one that is still starting. */
export async function killServers(): Promise<void> {
  await Promise.all([...living].map((running) => running.end()));
}

/** Godwit's keys are not for the servers, and the user's PG variables are meant for another PostgreSQL. */
function withoutSettings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(GODWIT_|PG)/.test(name)));
}
