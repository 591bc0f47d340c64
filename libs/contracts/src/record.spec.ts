import * as fc from 'fast-check';
import { decodeRecord, encodeFact, encodeRecord, NewerRecordError } from './record.ts';
import { topics } from './topics.ts';

const anyText = fc.string({ unit: 'binary' });
const fact = fc.oneof(
  fc.record({
    kind: fc.constant('event_accepted'),
    organizationId: anyText,
    eventId: anyText,
    eventType: anyText,
    acceptedAt: fc.maxSafeNat(),
    body: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  }),
  fc.record({ kind: fc.constant('endpoints_changed'), organizationId: anyText, endpointsOffset: fc.nat() }),
);
const encode = (facts) => encodeRecord(facts.map(encodeFact));

it('gives back any facts, with their bodies byte for byte', async () => {
  await fc.assert(
    fc.property(fc.array(fact), (facts) => expect(decodeRecord(topics.events, encode(facts))).toEqual(facts)),
    { seed: 1 },
  );
});

it('refuses a record that was cut short or has grown', async () => {
  await fc.assert(
    fc.property(fc.array(fact), fc.nat(), (facts, cut) => {
      const record = encode(facts);
      expect(() => decodeRecord(topics.events, record.subarray(0, cut % record.length))).toThrow();
      expect(() => decodeRecord(topics.events, Buffer.concat([record, Buffer.from('x')]))).toThrow();
    }),
    { seed: 2 },
  );
});

it("refuses another topic's facts", () => {
  const record = encode([{ kind: 'endpoints_changed', organizationId: 'a', endpointsOffset: 1 }]);
  expect(() => decodeRecord(topics.attempts, record)).toThrow(/kind/);
});

it('tells a newer format from rubbish', () => {
  expect(() => decodeRecord(topics.events, Buffer.from('GW\x7f and so on'))).toThrow(NewerRecordError);
  expect(() => decodeRecord(topics.events, Buffer.from('{"hello":1}'))).toThrow('Not a Godwit record');
});
