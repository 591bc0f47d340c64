import { json } from './report.ts';
import { scenarioGroups } from './scenarios.ts';

const result = (name, sender, ...rates) => ({
  scenario: scenarioGroups.headline.find((scenario) => scenario.name === name),
  sender,
  rounds: rates.map((deliveriesPerSecond) => ({ deliveriesPerSecond })),
});

it("compares mean rates with the relay's, batch with its single, and a fixed pace with nothing", () => {
  const results = [
    result('single', 'godwit', 30, 50),
    result('single', 'relay', 90, 110),
    result('batch', 'godwit', 70, 70),
    result('fan-out', 'godwit', 80, 80),
    result('latency', 'godwit', 300, 300),
    result('latency', 'relay', 300, 300),
  ];
  const ratios = JSON.parse(json(results)).map(({ ratioToRelay }) => ratioToRelay);
  expect(ratios).toEqual([0.4, 1, 0.7, undefined, undefined, undefined]);
});

it('compares with whichever peer is faster in that scenario', () => {
  const results = [
    result('single', 'godwit', 60),
    result('single', 'outpost', 20),
    result('single', 'svix', 10),
    result('fan-out', 'godwit', 100),
    result('fan-out', 'outpost', 25),
    result('fan-out', 'svix', 50),
  ];
  const godwits = JSON.parse(json(results)).filter(({ sender }) => sender === 'godwit');
  expect(godwits.map(({ ratioToBestPeer }) => ratioToBestPeer)).toEqual([3, 2]);
});
