import { dashboardPath } from '../shell/site.ts';
import { TabValue } from '../ui/tab-value.ts';

/** The key or the portal link's token that this tab calls the API with. */
export const token = new TabValue(`godwit.token:${dashboardPath}`);

/** What a header can carry. */
const TOKEN_PATTERN = /^[!-~]+$/;

export function startKeepingToken(): void {
  takeFromAddress();
  // Opening a link to the page that is already shown loads nothing.
  addEventListener('hashchange', takeFromAddress);
}

/** The token leaves the address at once, so that the address is safe to share. */
function takeFromAddress(): void {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
  if (given === null) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  token.set(TOKEN_PATTERN.test(given) ? given : null);
}
