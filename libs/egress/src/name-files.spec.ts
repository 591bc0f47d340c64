import * as fc from 'fast-check';
import { candidatesFor, parseHosts, parseSearch } from './name-files.ts';

const gaps = fc.constantFrom(' ', '\t', ' \t ');

it('reads every name of a hosts line, and no comment', () =>
  fc.assert(
    fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), fc.uniqueArray(fc.domain()), gaps, (address, names, gap) => {
      const text = `# 10.0.0.1 old\nnot-an-address a\n${[address, ...names].join(gap).toUpperCase()} # b\r\n`;
      expect([...parseHosts(text)]).toEqual(names.map((name) => [name, [address]]));
    }),
    { seed: 1 },
  ));

it('reads the last search list and ndots', () =>
  fc.assert(
    fc.property(fc.array(fc.domain()), fc.nat(15), gaps, (domains, ndots, gap) => {
      const text = `domain old\n${['search', ...domains].join(gap)}\n; search no\noptions edns0${gap}ndots:${ndots}\n`;
      expect(parseSearch(text)).toEqual({ domains, ndots });
    }),
    { seed: 1 },
  ));

it('tries a name with few dots in the search domains first', () => {
  const search = { domains: ['svc'], ndots: 2 };
  expect(candidatesFor('a.b', search)).toEqual(['a.b.svc', 'a.b']);
  expect(candidatesFor('a.b.c', search)).toEqual(['a.b.c', 'a.b.c.svc']);
  expect(candidatesFor('a.', search)).toEqual(['a.']);
});
