const byStatus: Record<number, string> = {
  400: 'The receiver rejected the request. If it checks signatures, make sure that it uses the raw body and the current secret.',
  401: 'The receiver did not accept the credentials. Check its signing secret, and any custom headers.',
  403: 'The receiver, or a firewall before it, denied access. Check its signing secret and its access rules.',
  404: 'Nothing is at this path. Check the URL, and that the route is deployed.',
  405: 'This path does not accept POST requests.',
  410: 'The receiver says that this URL is gone. Change the URL, or delete the endpoint.',
  413: 'The body is larger than the receiver accepts. Raise its limit.',
  429: 'The receiver asks for fewer requests. A rate limit on this endpoint spreads them out.',
};

/** What the owner of a receiver can do about its answer. Null is no answer. */
export function adviceFor(status: number | null): string {
  if (status === null)
    return 'Check that the receiver is running, is reachable from the internet, and answers before it does slow work.';
  if (status >= 500) return 'The fault is in the receiver or a proxy before it. Its own log should have the cause.';
  if (status < 400) return 'Change the endpoint’s URL to the address that it redirects to.';
  return byStatus[status] ?? 'Only a 2xx answer counts as delivered.';
}
