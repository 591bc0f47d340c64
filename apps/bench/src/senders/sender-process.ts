import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { processTree, type ProcessUse } from '../machine/processes.ts';
import { cameTrue } from '../waiting.ts';

/** Long enough for a first start, which fetches its tools. */
const READY_WITHIN_MS = 300_000;
const STOP_WITHIN_MS = 60_000;
const KEPT_OUTPUT_CHARACTERS = 4000;

/** A sender's Node program, and whatever that starts. */
export class SenderProcess implements AsyncDisposable {
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;
  /** The end of what it has printed. */
  output = '';

  constructor(script: URL, args: string[], env: NodeJS.ProcessEnv, nodeOptions: string[] = []) {
    const preload = new URL('preload.js', import.meta.url).href;
    this.child = spawn(process.execPath, [...nodeOptions, '--import', preload, fileURLToPath(script), ...args], {
      env,
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      // Out of the reach of Ctrl-C, so that it gets one signal to stop, from us.
      detached: true,
    });
    this.exited = once(this.child, 'exit');
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        this.output = (this.output + text).slice(-KEPT_OUTPUT_CHARACTERS);
      });
    }
  }

  async waitUntil(isReady: () => Promise<boolean>, signal: AbortSignal): Promise<void> {
    const inTime = await cameTrue(() => !this.running || isReady(), READY_WITHIN_MS, signal);
    if (!inTime || !this.running) throw new Error(`The sender did not get ready. It printed:\n${this.output}`);
  }

  tree(): ProcessUse[] {
    return this.running && this.child.pid !== undefined ? processTree(this.child.pid) : [];
  }

  /** Starts a CPU profile; the same call again ends it and writes a file for each thread. */
  async toggleProfile(file: string, signal: AbortSignal): Promise<void> {
    this.child.send(file);
    await once(this.child, 'message', { signal: AbortSignal.any([signal, AbortSignal.timeout(STOP_WITHIN_MS)]) });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const lastResort = setTimeout(() => {
      console.error(`The sender ignored SIGTERM for ${STOP_WITHIN_MS / 1000} s, and is being killed.`);
      for (const { pid } of this.tree()) process.kill(pid, 'SIGKILL');
    }, STOP_WITHIN_MS);
    this.child.kill('SIGTERM');
    await this.exited.finally(() => clearTimeout(lastResort));
  }

  private get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }
}
