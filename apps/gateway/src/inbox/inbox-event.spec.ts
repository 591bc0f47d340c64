import { idPattern } from '@godwit/contracts';
import * as fc from 'fast-check';
import { eventBody } from '../publishing/event-body.ts';
import { inboxEvent } from './inbox-event.ts';

const place = fc.record({
  partition: fc.nat(2),
  offset: fc.constantFrom(0, 1, 32, 2 ** 35),
  timestamp: fc.constantFrom(0, 1, Date.UTC(2027, 0)),
  data: fc.nat(2),
});
const eventAt = ({ partition = 0, offset = 0, timestamp = 0, ...fields }) =>
  inboxEvent(
    { offset, timestamp, value: Buffer.from(JSON.stringify({ organization_id: 'a', type: 't', data: 0, ...fields })) },
    partition,
  );

it('D11: two records get the same id exactly when position, time and content are the same', async () => {
  await fc.assert(
    fc.property(place, place, (one, other) => {
      const mixed = Object.keys(one).map((field) => ({ ...one, [field]: other[field] }));
      for (const each of mixed)
        expect(eventAt(each).chosenId === eventAt(one).chosenId).toBe(JSON.stringify(each) === JSON.stringify(one));
      expect(eventAt(one)).toMatchObject({
        chosenId: expect.stringMatching(idPattern('whe')),
        occurredAt: one.timestamp,
      });
    }),
    { seed: 1 },
  );
});

it('makes a well-formed body whatever time the record has', async () => {
  await fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n }), fc.nat(63), (time, shift) => {
      const { type, occurredAt = 0, data, chosenId } = eventAt({ timestamp: Number(time >> BigInt(shift)) });
      expect(JSON.parse(eventBody(type, occurredAt, data)).timestamp).toMatch(/^\d{4}-/);
      expect(chosenId).toMatch(idPattern('whe'));
    }),
    { seed: 2 },
  );
});

it('answers any bytes with a refusal that is the fault of the record', async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), fc.json()), (value) => {
      expect([400, 422]).toContain(inboxEvent({ offset: 0, timestamp: 0, value: Buffer.from(value) }, 0).status);
    }),
    { seed: 3, numRuns: 300 },
  );
});
