import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { callerQuery } from '../api/queries.ts';
import { isRefusal } from '../api/refusal.ts';
import type { Caller } from '../api/types.ts';
import { Loaded } from '../ui/loaded.tsx';
import { useTabValue } from '../ui/tab-value.ts';
import { CallerContext } from './caller.ts';
import { Door } from './door.tsx';
import { useLentToken } from './other-tabs.ts';
import { AccessEnded, SignIn } from './sign-in.tsx';
import { token } from './token.ts';

/** Shows its children only while the API accepts this tab's token. */
export function SessionGate({ children }: { children: ReactNode }) {
  const held = useTabValue(token);
  if (held === null) return <SignIn />;
  return (
    <Checked key={held} held={held}>
      {children}
    </Checked>
  );
}

function Checked({ held, children }: { held: string; children: ReactNode }) {
  const query = useQuery(callerQuery());
  if (isRefusal(query.error, 401)) return <AccessEnded expired={query.error.message.includes('expired')} />;
  if (!query.data)
    return (
      <Door title="Opening the dashboard">
        <Loaded query={query}>{() => null}</Loaded>
      </Door>
    );
  if (query.data.kind === 'publisher') return <AccessEnded publisher />;
  return (
    <Admitted held={held} caller={query.data}>
      {children}
    </Admitted>
  );
}

function Admitted({ held, caller, children }: { held: string; caller: Caller; children: ReactNode }) {
  useLentToken(held, caller.organization?.id ?? null);
  return <CallerContext value={caller}>{children}</CallerContext>;
}
