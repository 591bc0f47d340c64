/** Ids hold only letters, digits, dashes and underscores, so they need no escaping. */
export const paths = {
  organization: (org: string) => `/organizations/${org}`,
  endpoint: (org: string, id: string) => `/organizations/${org}/endpoints/${id}`,
  events: (org: string) => `/organizations/${org}/events`,
  event: (org: string, id: string) => `/organizations/${org}/events/${id}`,
};
