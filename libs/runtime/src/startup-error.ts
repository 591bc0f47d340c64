/** Stops a start. Its message is one sentence that tells the operator what to do, and is printed without a stack. */
export class StartupError extends Error {}

/** Puts a failure to listen into the operator's words. */
export function listenError(error: unknown, host: string, port: number, variable = 'GODWIT_PORT'): unknown {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'EADDRINUSE':
      return new StartupError(
        `Port ${port} is taken: stop the program that uses it, or set ${variable} to a free port.`,
      );
    case 'EACCES':
      return new StartupError(`This user may not listen on port ${port}: set ${variable} to 1024 or more.`);
    case 'EADDRNOTAVAIL':
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return new StartupError(`${host} is not an address of this machine: set GODWIT_HOST to one, such as 127.0.0.1.`);
    default:
      return error;
  }
}
