import { StartupError } from '@godwit/runtime';
import type { OneMachine } from '../one-machine.ts';

export type DemoCall = <Answer>(method: string, path: string, body?: object) => Promise<Answer>;

/** Calls the public API with the admin key, acting for an organization. */
export function demoCall({ url, adminKey }: OneMachine, organizationId: string): DemoCall {
  return async <Answer>(method: string, path: string, body?: object) => {
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${adminKey}`, 'x-organization-id': organizationId },
      body: JSON.stringify(body),
    });
    if (!response.ok)
      throw new StartupError(`The demo's ${method} ${path} got a ${response.status}: ${await response.text()}`);
    return (response.status === 204 ? undefined : await response.json()) as Answer;
  };
}
