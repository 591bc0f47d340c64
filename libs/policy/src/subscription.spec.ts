import * as fc from 'fast-check';
import { subscribes } from './subscription.ts';

it.each([
  [['email.sent'], 'email.sent', true],
  [['sms.sent', '*'], 'email.sent', true],
  [['email.*'], 'email.bounce.hard', true],
  [['email.*'], 'email', false],
  [['email.*'], 'emails.sent', false],
  [['email'], 'email.sent', false],
  [['Email.sent'], 'email.sent', false],
  [[], 'email.sent', false],
])('%j subscribes to %s: %s', (subscriptions, type, expected) => {
  expect(subscribes(subscriptions, type)).toBe(expected);
});

it('a wildcard covers exactly the types below its whole segments', () => {
  const segments = fc.array(fc.constantFrom('a', 'ab', 'b'), { minLength: 1, maxLength: 3 });
  return fc.assert(
    fc.property(segments, segments, (parent, type) => {
      const below = type.length > parent.length && parent.every((segment, i) => segment === type[i]);
      return subscribes([`${parent.join('.')}.*`], type.join('.')) === below;
    }),
    { seed: 1, numRuns: 500 },
  );
});
