import * as fc from 'fast-check';
import { parseStat } from './processes.ts';

const stat = (name, ticks) => `41 (${name}) S 7 41 41 0 -1 4194304 90 0 0 0 ${ticks.join(' ')} 20 0 1 0 5000\n`;

it('reads the parent and the CPU time, whatever the program is called', async () => {
  const name = fc.string({ unit: fc.constantFrom('a', '1', ' ', '(', ')') });
  await fc.assert(
    fc.property(name, fc.tuple(fc.nat(), fc.nat(), fc.nat(), fc.nat()), (name, [a, b, c, d]) => {
      const cpuUs = (a + b + c + d) * 10_000;
      expect(parseStat(stat(name, [a, b, c, d]))).toEqual({ pid: 41, parentPid: 7, part: 'node', cpuUs });
    }),
    { seed: 1 },
  );
});

it('knows Kafka and PostgreSQL by their programs', () => {
  expect(['java', 'postgres'].map((name) => parseStat(stat(name, [0, 0, 0, 0])).part)).toEqual(['kafka', 'postgres']);
});
