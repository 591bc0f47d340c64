import { useEffect } from 'react';
import { dashboardPath } from '../shell/site.ts';
import { token } from './token.ts';

/*
 * No token is written where it would outlive its tab. So that a link in a new tab or from an email still opens, a tab
 * without a token borrows one from an open tab that may see the same organization. A null organization is all of them.
 */

type Message =
  { kind: 'wanted' } | { kind: 'offered'; token: string; organizationId: string | null } | { kind: 'signed-out' };

const channel = new BroadcastChannel(`godwit.session:${dashboardPath}`);

export function useBorrowedToken(organizationId: string | undefined): void {
  useEffect(() => {
    tell({ kind: 'wanted' });
    return listen((message) => {
      if (message.kind === 'offered' && (message.organizationId === null || message.organizationId === organizationId))
        token.set(message.token);
    });
  }, [organizationId]);
}

export function useLentToken(held: string, organizationId: string | null): void {
  useEffect(() => {
    const offer = () => tell({ kind: 'offered', token: held, organizationId });
    offer();
    return listen((message) => {
      if (message.kind === 'wanted') offer();
      if (message.kind === 'signed-out') token.set(null);
    });
  }, [held, organizationId]);
}

export function signOut(): void {
  tell({ kind: 'signed-out' });
  token.set(null);
}

function tell(message: Message): void {
  channel.postMessage(message);
}

function listen(hear: (message: Message) => void): () => void {
  const listener = ({ data }: MessageEvent<Message>) => hear(data);
  channel.addEventListener('message', listener);
  return () => channel.removeEventListener('message', listener);
}
