import { audit } from './audit.ts';

const requests = (...statuses) =>
  statuses.map((status, index) => ({
    serial: `s${index}`,
    at: 10_000 * index,
    status,
    answeredAt: status ? 10_000 * index : undefined,
  }));
const row = (attempt_number, status, response_body) => ({
  attempt_number,
  status,
  response_body,
  attempted_at: new Date(0).toISOString(),
});
const [failed, delivered] = ['failed', 'delivered'];
const sound = { lost: false, unlogged: false, miscounted: false, attemptUsedUp: false, forked: false, repeats: 0 };

it.each([
  ['a retry that succeeds', [500, 200], [row(1, failed, 's0'), row(2, delivered, 's1')], {}],
  ['a timeout of a hanging request', [null, 200], [row(1, failed), row(2, delivered, 's1')], {}],
  ['nothing sent', [], [], { lost: true, unlogged: true }],
  ['a chain that stops', [500], [row(1, failed, 's0')], { lost: true, unlogged: true }],
  ['a success that the log lacks', [200], [], { unlogged: true }],
  ['an outcome lost in a crash', [200, 200], [row(1, delivered, 's1')], { repeats: 1 }],
  ['a request logged twice', [200], [row(1, delivered, 's0'), row(1, delivered, 's0')], { miscounted: true }],
  ['an answer logged as a timeout', [200, 200], [row(1, failed), row(2, delivered, 's1')], { attemptUsedUp: true }],
  ['a skipped number', [200], [row(2, delivered, 's0')], { attemptUsedUp: true }],
  [
    'a retry after a success',
    [200, 200],
    [row(1, delivered, 's0'), row(2, delivered, 's1')],
    { forked: true, repeats: 1 },
  ],
  [
    'two chains',
    [500, 500, 200],
    [row(1, failed, 's0'), row(2, failed, 's1'), row(2, delivered, 's2')],
    { forked: true, repeats: 1 },
  ],
])('judges %s', (_name, statuses, rows, verdict) => {
  expect(audit(requests(...statuses), rows, [], 5000)).toEqual({ ...sound, ...verdict });
});

it('lets a handover explain a repeat only if the earlier request was in flight then', () => {
  const handoverOf = (status, from) =>
    audit(requests(status, 200), [], [{ from, to: from + 100 }], 5000).handover?.from;
  expect([handoverOf(200, 50), handoverOf(200, 4000), handoverOf(null, 4000), handoverOf(200, 9950)]).toEqual([
    50,
    undefined,
    4000,
    undefined,
  ]);
});
