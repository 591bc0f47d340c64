import { Loop, type Readiness } from '@godwit/runtime';
import {
  status,
  type handleServerStreamingCall,
  type handleUnaryCall,
  type UntypedServiceImplementation,
} from '@grpc/grpc-js';

const WATCH_INTERVAL_MS = 2000;

interface Request {
  service: string;
}

interface Answer {
  status: 'SERVING' | 'NOT_SERVING' | 'SERVICE_UNKNOWN';
}

/** `grpc.health.v1.Health`. It says what `/readyz` says, of the whole server and of each of `services`. */
export function healthService(readiness: Readiness, services: string[]): UntypedServiceImplementation {
  async function ask({ service }: Request): Promise<Answer> {
    if (service !== '' && !services.includes(service)) return { status: 'SERVICE_UNKNOWN' };
    return { status: (await readiness.report()).ready ? 'SERVING' : 'NOT_SERVING' };
  }

  const check: handleUnaryCall<Request, Answer> = ({ request }, respond) => {
    void ask(request).then((answer) => {
      if (answer.status === 'SERVICE_UNKNOWN')
        respond({ code: status.NOT_FOUND, details: 'There is no such service.' });
      else respond(null, answer);
    });
  };

  const watch: handleServerStreamingCall<Request, Answer> = (call) => {
    let told: Answer | undefined;
    const loop = new Loop('Watching health', async () => {
      const answer = await ask(call.request);
      if (answer.status !== told?.status && !call.cancelled) call.write(answer);
      told = answer;
      return WATCH_INTERVAL_MS;
    });
    call.once('cancelled', () => void loop.stop());
  };

  return { check, watch };
}
