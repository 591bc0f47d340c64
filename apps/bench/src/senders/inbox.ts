import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inboxTopic, RawWriter } from '@godwit/kafka';
import { readSettings } from '@godwit/runtime';
import { eventJson } from './rest-api.ts';
import type { Connection } from './sender.ts';

/** Writes to the inbox of the `godwit up` whose data is in `home`, a partition at a time, as a sticky partitioner does. */
export function openInbox(home: string, onAnswer: () => void, fail: (error: unknown) => void): Connection {
  const read = (file: string) => readFileSync(join(home, 'kafka', file), 'utf8');
  const settings = readSettings({
    GODWIT_KAFKA_BROKERS: /^advertised\.listeners=BROKER:\/\/(.+)$/m.exec(read('server.properties'))?.[1],
    GODWIT_KAFKA_USERNAME: 'godwit',
    GODWIT_KAFKA_PASSWORD: read('password'),
  });
  const writer = new RawWriter(settings, inboxTopic);
  let writes = 0;
  return {
    send(events) {
      const records = events.map((event) => ({ value: Buffer.from(eventJson(event), 'latin1') }));
      writer.write(writes++ % settings.partitions, records).then(onAnswer, fail);
    },
    close: () => writer.close(),
  };
}
