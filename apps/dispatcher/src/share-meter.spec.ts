import { ShareMeter } from './share-meter.ts';

function crowding(counts) {
  const meter = new ShareMeter();
  counts.forEach((count, index) => meter.note(`org${index}`, count, 0));
  return counts.flatMap((_count, index) => (meter.isCrowdingOut(`org${index}`) ? index : []));
}

it('D9: picks out the organizations that burst, and none when the load is even or small', () => {
  expect(crowding([10_000])).toEqual([0]);
  expect(crowding([10_000, 9000, 11_000, ...Array(17).fill(15)])).toEqual([0, 1, 2]);
  expect(crowding(Array(20).fill(10_000))).toEqual([]);
  expect(crowding([100, 1])).toEqual([]);
});

it('forgets a burst that is over', () => {
  const meter = new ShareMeter();
  meter.note('a', 100_000, 0);
  meter.note('a', 1, 60_000);
  expect(meter.isCrowdingOut('a')).toBe(false);
});
