const scriptUrl = import.meta.url;

/** Every script lies in /dashboard/assets, also when a proxy puts a path before that. */
export const apiUrl = new URL('../..', scriptUrl).href.slice(0, -1);
export const dashboardPath = new URL('..', scriptUrl).pathname.slice(0, -1);

/** The page arrives with the operator's name for the product as its title. */
export const productName = document.title;
