import { parseMachineStat } from './cpu.ts';

it('counts the cores, and their idle, waiting and stolen time', () => {
  const stat = 'cpu  9 9 9 100 20 9 9 3 0 0\ncpu0 4 4 4 50 10 4 4 1 0 0\ncpu1 5 5 5 50 10 5 5 2 0 0\nintr 77 0\n';
  expect(parseMachineStat(stat)).toEqual({ cores: 2, unusedUs: 1_230_000 });
});
