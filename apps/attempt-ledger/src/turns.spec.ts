import { Turns } from './turns.ts';

it("makes one organization's reads wait and then refuses them, while another's go on", async () => {
  const turns = new Turns(1, 1);
  const slow = Promise.withResolvers();
  const ran = [];
  const first = turns.take('heavy', () => slow.promise);
  const second = turns.take('heavy', async () => ran.push('heavy'));

  await expect(turns.take('heavy', async () => ran.push('refused'))).rejects.toThrow('Too many');
  await turns.take('light', async () => ran.push('light'));
  slow.reject(new Error('timeout'));
  await Promise.allSettled([first, second]);

  expect(ran).toEqual(['light', 'heavy']);
});
