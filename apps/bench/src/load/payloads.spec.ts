import * as fc from 'fast-check';
import { dataOf, EVENT_TYPE, Payloads } from './payloads.ts';

const payloads = new Payloads(1024);
const eventNumberIn = (body) => payloads.eventNumberIn(body);

const delivery = (data, type = EVENT_TYPE) =>
  Buffer.from(`{"type":"${type}","timestamp":"2030-01-01T00:00:00.000Z","data":${data}}`);

it('makes about 1 KiB of JSON, and knows it again in a delivery', async () => {
  await fc.assert(
    fc.property(fc.nat(), (eventNumber) => {
      const data = dataOf(eventNumber);
      expect(Number(JSON.parse(data).number)).toBe(eventNumber);
      expect(Math.abs(data.length - 1024)).toBeLessThan(64);
      expect(eventNumberIn(delivery(data))).toBe(eventNumber);
    }),
    { seed: 1 },
  );
});

it('notices any changed byte of the data', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.nat(), fc.integer({ min: 1, max: 255 }), (eventNumber, place, flip) => {
      const data = Buffer.from(dataOf(eventNumber));
      data[place % data.length] ^= flip;
      expect(eventNumberIn(delivery(data.toString('latin1')))).toBeUndefined();
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('notices another type', () => {
  expect(eventNumberIn(delivery(dataOf(1), 'order.refunded'))).toBeUndefined();
});

it.each([100, 20 * 1024, 1020 * 1024])('makes data of about %i bytes', (bytes) => {
  const sized = new Payloads(bytes);
  expect(sized.dataOf(7).length / bytes).toBeCloseTo(1, 0.7);
  expect(sized.eventNumberIn(delivery(sized.dataOf(7)))).toBe(7);
});
