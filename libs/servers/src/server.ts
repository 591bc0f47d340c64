import { TetheredProcess, type Command } from './tethered-process.ts';

export interface ServerCommand extends Command {
  /** What it prints once it takes clients. */
  readyText: string;
  stopSignal: NodeJS.Signals;
}

/** Long enough to recover a large log after a crash. */
const START_TIMEOUT_MS = 600_000;
const STOP_TIMEOUT_MS = 30_000;

/** A Kafka or a PostgreSQL of our own. It can be stopped and started again, with the same port and data. */
export class Server {
  private current: Promise<TetheredProcess> | undefined;
  private ready: Promise<void> | undefined;

  constructor(
    private readonly command: ServerCommand,
    /** The variables that lead Godwit to it. */
    readonly settings: Record<string, string>,
  ) {}

  get name(): string {
    return this.command.name;
  }

  /** True from the call of `start` until it has ended, for whatever reason. */
  get running(): boolean {
    return this.current !== undefined;
  }

  /** Resolves once it takes clients. Does nothing more if it already runs. */
  start(): Promise<void> {
    return (this.ready ??= this.launch());
  }

  /** Shuts it down cleanly. */
  async stop(): Promise<void> {
    const timer = setTimeout(() => void this.kill(), STOP_TIMEOUT_MS);
    await this.end(this.command.stopSignal);
    clearTimeout(timer);
  }

  /** Makes it crash. */
  kill(): Promise<void> {
    return this.end('SIGKILL');
  }

  private async end(signal: NodeJS.Signals): Promise<void> {
    const running = await this.current?.catch(() => undefined);
    await running?.end(signal);
  }

  private async launch(): Promise<void> {
    const forget = () => (this.current = this.ready = undefined);
    this.current = TetheredProcess.start(this.command);
    this.current.catch(forget);
    const running = await this.current;
    void running.ended.then(forget);
    const timer = setTimeout(() => void running.end(), START_TIMEOUT_MS);
    const ready = await Promise.race([printed(running, this.command.readyText), running.ended.then(() => false)]);
    clearTimeout(timer);
    if (!ready) throw running.failure('did not start');
  }
}

function printed({ child: { stderr } }: TetheredProcess, text: string): Promise<true> {
  return new Promise((resolve) => {
    let tail = '';
    stderr?.on('data', function look(chunk: string) {
      tail = tail.slice(-text.length) + chunk;
      if (!tail.includes(text)) return;
      stderr.off('data', look);
      resolve(true);
    });
  });
}
