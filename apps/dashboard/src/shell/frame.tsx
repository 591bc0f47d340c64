import { Eye, LogOut } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Link, NavigationType, useLocation, useNavigationType } from 'react-router';
import { useCaller } from '../session/caller.ts';
import { signOut } from '../session/other-tabs.ts';
import { Tabs, type Tab } from '../ui/tabs.tsx';
import { Distance, ZoneSwitch } from '../ui/time.tsx';
import { Brand } from './brand.tsx';

interface Props {
  /** A link to the list that the place is one of. */
  parent?: ReactNode;
  place: string;
  tabs: Tab[];
  children: ReactNode;
}

export function Frame({ parent, place, tabs, children }: Props) {
  const { read_only, expires_at } = useCaller();
  const main = useFreshStart();
  return (
    <>
      <header className="top">
        <button className="button skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <div className="top-bar">
          <Link to="/">
            <Brand />
          </Link>
          {parent && <span className="place clip muted">{parent}</span>}
          <span className="place clip">{place}</span>
          {read_only && (
            <span className="badge neutral plain">
              <Eye />
              Read-only
            </span>
          )}
          <span className="spacer" />
          {expires_at && (
            <span className="muted small wide-only">
              Link expires <Distance to={expires_at} />
            </span>
          )}
          <ZoneSwitch />
          <button className="button quiet" onClick={signOut}>
            <LogOut />
            <span className="wide-only">Sign out</span>
          </button>
        </div>
        <Tabs label="Main" tabs={tabs} />
      </header>
      <main ref={main} className="page" tabIndex={-1}>
        {children}
      </main>
    </>
  );
}

/** Following a link starts at the top, with the focus on the content, as loading a page would. */
function useFreshStart() {
  const main = useRef<HTMLElement>(null);
  // An endpoint's tabs are one page.
  const page = useLocation().pathname.split('/').slice(0, 5).join('/');
  const followedLink = useNavigationType() === NavigationType.Push;
  const shown = useRef('');
  useEffect(() => {
    if (followedLink && shown.current !== page) {
      scrollTo(0, 0);
      main.current?.focus({ preventScroll: true });
    }
    shown.current = page;
  }, [page, followedLink]);
  return main;
}
