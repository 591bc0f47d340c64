import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { eventually } from './eventually.ts';

const CLI = fileURLToPath(new URL('../../../apps/cli/dist/main.js', import.meta.url));

/** The built `godwit` command. */
export const godwitCommand = [process.execPath, CLI];

/** `godwit run` as a child process, which can be stopped, killed and started again with the same settings. */
export class GodwitProcess {
  /** Everything that it has printed, over all its runs. */
  output = '';
  private child: ChildProcess | undefined;

  constructor(
    readonly settings: Record<string, string>,
    readonly services: string[],
    private readonly command = [...godwitCommand, 'run', ...services],
  ) {}

  get url(): string {
    return `http://127.0.0.1:${this.settings.GODWIT_PORT ?? ''}`;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Resolves once it is ready. */
  async start(timeoutMs?: number): Promise<void> {
    const [program = '', ...args] = this.command;
    const child = spawn(program, args, {
      env: { PATH: process.env.PATH, ...this.settings },
      // Through this channel it notices when the test dies, and ends too.
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    this.child = child;
    for (const stream of [child.stdout, child.stderr])
      stream?.on('data', (text: Buffer) => (this.output += text.toString()));
    await this.becomesReady(timeoutMs);
  }

  async becomesReady(timeoutMs = 60_000): Promise<void> {
    const child = this.child as ChildProcess;
    await eventually(async () => {
      if (child.exitCode === null && !(await this.isReady())) throw new Error(`Godwit is not ready.\n${this.output}`);
    }, timeoutMs);
    if (child.exitCode !== null) throw new Error(`Godwit has ended.\n${this.output}`);
  }

  async isReady(): Promise<boolean> {
    return (await fetch(`${this.url}/readyz`).catch(() => undefined))?.ok ?? false;
  }

  /** Answers the exit code. */
  stop(): Promise<number | null> {
    return this.end('SIGTERM');
  }

  async kill(): Promise<void> {
    await this.end('SIGKILL');
  }

  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  private async end(signal: NodeJS.Signals): Promise<number | null> {
    const { child } = this;
    if (child?.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, 'exit');
    }
    return child?.exitCode ?? null;
  }
}
