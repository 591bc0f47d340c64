import { Budget } from './budget.ts';

const MIB = 1024 * 1024;

function budgetWith(lanes, bytes) {
  const budget = new Budget();
  for (let count = 0; count < lanes; count++) budget.count({ bytes }, bytes);
  return budget;
}

it('D9: when hanging requests have used up the sockets, a lane keeps its share, and one that answers gets more', () => {
  const budget = Object.assign(budgetWith(512, 1), { inFlight: 8192 });
  const [silent, answering] = [{ answeredAt: 0 }, { answeredAt: 4900 }];
  expect([7, 8].map((inFlight) => budget.hasRequestFor({ ...silent, inFlight }, 5000))).toEqual([true, false]);
  expect(budget.hasRequestFor({ ...answering, inFlight: 300 }, 5000)).toBe(true);
  budget.inFlight = 3 * 4096;
  expect(budget.hasRequestFor({ ...answering, inFlight: 300 }, 5000)).toBe(false);
});

it('shares memory among the lanes that hold something, and only once it is short', () => {
  expect(budgetWith(9, 10 * MIB).byteShare).toBe(Infinity);
  const budget = budgetWith(13, 10 * MIB);
  budget.count({ bytes: 0 }, -10 * MIB);
  expect(budget.byteShare).toBe(8 * MIB);
});
