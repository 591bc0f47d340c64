/** Whether a subscription names the type, or is `*`, or is like `email.*`, which covers any depth below `email`. */
export function subscribes(subscriptions: readonly string[], eventType: string): boolean {
  for (const subscription of subscriptions) {
    if (subscription === eventType || subscription === '*') return true;
    if (subscription.endsWith('.*') && eventType.startsWith(subscription.slice(0, -1))) return true;
  }
  return false;
}
