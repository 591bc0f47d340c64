import { connect } from 'node:http2';
import { protoFile } from '@godwit/contracts';
import protobuf from 'protobufjs';
import { EVENT_TYPE } from '../load/payloads.ts';
import { LOOPBACK } from '../loopback.ts';
import { organizationId } from './rest-api.ts';
import type { Connection } from './sender.ts';

/** A byte that says whether the message is compressed, and four of length. */
const PREFIX_BYTES = 5;

const root = new protobuf.Root().loadSync(protoFile, { keepCase: true });
const Event = root.lookupType('godwit.v1.Event');
const Response = root.lookupType('godwit.v1.PublishEventStreamResponse');

/**
 * `PublishEventStream` on bare HTTP/2, as the other scenarios use bare sockets: a full client would take its CPU from
 * the sender. `onAnswer` is called once every event of a `send` is stored.
 */
export function openGrpcStream(
  port: number,
  key: string,
  onAnswer: () => void,
  fail: (error: unknown) => void,
): Connection {
  const session = connect(`http://${LOOPBACK}:${port}`).on('error', fail);
  const stream = session.request({
    ':method': 'POST',
    ':path': '/godwit.v1.EventService/PublishEventStream',
    'content-type': 'application/grpc',
    te: 'trailers',
    authorization: `Bearer ${key}`,
  });
  const checkStatus = (headers: Record<string, unknown>) => {
    if ('grpc-status' in headers) fail(new Error(`A stream ended: ${decodeURI(String(headers['grpc-message']))}`));
  };
  stream.on('error', fail).on('response', checkStatus).on('trailers', checkStatus);

  const sizesOfSends: number[] = [];
  let stored = 0;
  let unread = Buffer.alloc(0);
  stream.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= PREFIX_BYTES && unread.length >= PREFIX_BYTES + unread.readUInt32BE(1)) {
      const end = PREFIX_BYTES + unread.readUInt32BE(1);
      const { results } = Response.decode(unread.subarray(PREFIX_BYTES, end)) as unknown as {
        results: { error: { message: string } | null }[];
      };
      unread = unread.subarray(end);
      for (const { error } of results) {
        if (error) fail(new Error(`An event was refused: ${error.message}`));
        if (++stored !== sizesOfSends[0]) continue;
        sizesOfSends.shift();
        stored = 0;
        onAnswer();
      }
    }
  });

  return {
    send(events) {
      sizesOfSends.push(events.length);
      stream.write(Buffer.concat(events.flatMap(({ organization, data }) => frameOf(organization, data))));
    },
    close: () => session.destroy(),
  };
}

function frameOf(organization: number, data: string): Uint8Array[] {
  const fields = { organization_id: organizationId(organization), type: EVENT_TYPE, data: Buffer.from(data, 'latin1') };
  const message = Event.encode(fields).finish();
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return [prefix, message];
}
