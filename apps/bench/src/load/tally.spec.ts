import { MOST_OWED, Tally } from './tally.ts';

it('counts a delivery once, and its repeats apart', () => {
  const tally = new Tally({ organizations: 1, endpointsEach: 2, dataBytes: 1024 });
  tally.publish(100);
  tally.arrive(tally.endpoints[0], 0, 'a', 103);
  tally.arrive(tally.endpoints[0], 0, 'a', 109);
  expect(tally).toMatchObject({ delivered: 1, repeats: 1, owed: 1, latenciesMs: [3] });
});

it("refuses another organization's event, and one not yet published", () => {
  const tally = new Tally({ organizations: 2, endpointsEach: 1, dataBytes: 1024 });
  tally.publish();
  expect(() => tally.arrive(tally.endpoints[1], 0, 'a', 0)).toThrow('not published for');
  expect(() => tally.arrive(tally.endpoints[1], 1, 'b', 0)).toThrow('not published for');
});

it('neither expects nor counts deliveries to a hanging endpoint', () => {
  const tally = new Tally({ organizations: 2, endpointsEach: 1, dataBytes: 1024 });
  tally.spoil(1, 'hang');
  tally.publish(0);
  tally.publish(0);
  tally.arrive(tally.endpoints[0], 0, 'a', 1);
  expect(tally).toMatchObject({ delivered: 0, owed: 1, latenciesMs: [] });
});

it('holds publishers back while too much is owed', async () => {
  const tally = new Tally({ organizations: 1, endpointsEach: 1, dataBytes: 1024 });
  while (!tally.holdBack()) tally.publish();
  expect(tally.owed).toBe(MOST_OWED);
  const room = tally.holdBack();
  tally.arrive(tally.endpoints[0], 0, 'a', 0);
  await room;
  expect(tally.holdBack()).toBeUndefined();
});
