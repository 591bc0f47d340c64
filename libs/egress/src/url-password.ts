/** Stands for a password wherever a URL is stored or shown. */
export const PASSWORD_MASK = '********';

/* They work on the text, so that the rest of a URL keeps its spelling. The last `@` before the path ends the login. */
const AFTER_USER = /^(https?:\/\/[^:/?#]*:)([^/?#]+)(?=@)/i;
const LONE_USER = /^(https?:\/\/)([^:/?#]+)(?=:?@)/i;

/** As it is written, not decoded. A user name with no password is a token, and counts as one. */
export function passwordIn(url: string): string | undefined {
  return patternFor(url).exec(url)?.[2];
}

/** Changes nothing in a URL that has no password. */
export function withPassword(url: string, password: string): string {
  return url.replace(patternFor(url), (_, before: string) => before + password);
}

function patternFor(url: string): RegExp {
  return AFTER_USER.test(url) ? AFTER_USER : LONE_USER;
}
