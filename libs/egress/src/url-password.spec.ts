import * as fc from 'fast-check';
import { targetOf } from './target.ts';
import { PASSWORD_MASK, passwordIn, withPassword } from './url-password.ts';

it.each([
  ['HTTPS://user:p@ss:$1@Host:8443/a:b@c', 'HTTPS://user:********@Host:8443/a:b@c'],
  ['https://token@host:8443/', 'https://********@host:8443/'],
  ['https://token:@host', 'https://********:@host'],
  ['https://host:8443?to=a:b@c', 'https://host:8443?to=a:b@c'],
])('masks %s as %s', (url, masked) => expect(withPassword(url, PASSWORD_MASK)).toBe(masked));

it('hides what the URL parser takes for the password, and puts it back unchanged', async () => {
  const login = fc.string({ unit: fc.constantFrom(...'ab:@/?#%$&'), maxLength: 8 });
  const urls = login.map((text) => `https://${text}@host/`).filter((url) => URL.canParse(url) && url[8] !== '/');
  const property = fc.property(urls, (url) => {
    const masked = withPassword(url, PASSWORD_MASK);
    const [given, shown] = [new URL(url), new URL(masked)];
    const part = given.password ? 'password' : 'username';
    if (given[part]) given[part] = PASSWORD_MASK;
    expect(shown.href).toBe(given.href);
    expect(withPassword(masked, passwordIn(url))).toBe(url);
    expect(new URL(targetOf(url).loggedUrl)[part]).toBe('');
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
