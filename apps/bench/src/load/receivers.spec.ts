import { Webhook } from 'standardwebhooks';
import { request } from 'undici';
import { dataOf, EVENT_TYPE } from './payloads.ts';
import { Receivers } from './receivers.ts';
import { Tally } from './tally.ts';

const secretOf = (text) => `whsec_${Buffer.from(text.repeat(8)).toString('base64')}`;

/** Answers the status that the receiver gave, or the fault that it reported. */
async function deliver(secret, data) {
  const tally = new Tally({ organizations: 1, endpointsEach: 1, dataBytes: 1024 });
  tally.publish();
  const fault = Promise.withResolvers();
  const receiver = new Receivers(tally, { answerAfterMs: 0 }, (error) => fault.resolve(error.message));
  receiver.trust(0, secretOf('right'));
  const body = `{"type":"${EVENT_TYPE}","timestamp":"2030-01-01T00:00:00.000Z","data":${data}}`;
  const headers = {
    'Webhook-Id': 'one',
    'Webhook-Timestamp': '5',
    'Webhook-Signature': new Webhook(secret).sign('one', new Date(5000), body),
  };
  const answer = request(await receiver.listen(0), { method: 'POST', headers, body });
  const result = await Promise.race([answer.then(({ statusCode }) => statusCode), fault.promise]);
  receiver.close();
  return { result, delivered: tally.delivered };
}

it('counts a delivery that the reference library signed', async () => {
  expect(await deliver(secretOf('right'), dataOf(0))).toEqual({ result: 200, delivered: 1 });
});

it('fails the run on a bad signature', async () => {
  expect(await deliver(secretOf('wrong'), dataOf(0))).toEqual({
    result: 'Event one arrived with a bad signature.',
    delivered: 0,
  });
});

it('fails the run on changed data', async () => {
  expect(await deliver(secretOf('right'), dataOf(0).replace('0.21', '0.210'))).toEqual({
    result: 'Event one arrived with a type or data that was not published.',
    delivered: 0,
  });
});
