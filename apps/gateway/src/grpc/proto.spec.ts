import { protoFile } from '@godwit/contracts';
import { loadSync } from '@grpc/proto-loader';
import * as fc from 'fast-check';
import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor/index.js';
import { ApiError } from '../api/api-error.ts';
import { time } from '../api/time.ts';
import { gatewayOperations } from '../openapi/gateway-operations.ts';
import { fieldsOf, jsonSchemaOf, withoutNull } from '../openapi/json-schema.ts';
import { readEvent } from '../publishing/event-reader.ts';
import { validDescriptors } from './descriptors.ts';
import { fromJsonForm, prefixOf, TIMESTAMP, toJsonForm } from './json-form.ts';
import { placesOf, readRequest } from './read-request.ts';
import { findRpcs } from './rpcs.ts';

/** They have one possible value, and are there for Bird's SDKs. */
const ONLY_FOR_BIRD = ['filter', 'destination'];

const rpcs = findRpcs(gatewayOperations);
const rpc = (name) => rpcs.find(({ method }) => method === name);
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

function outlineOfMessage(type) {
  return mapValues(type.fields, (field) => {
    const { resolvedType: inner } = field;
    let outline = field.type;
    if (inner instanceof protobuf.Enum) {
      const names = Object.keys(inner.values).slice(1);
      outline = names.map((name) => name.slice(prefixOf(inner).length).toLowerCase()).sort();
    } else if (inner) outline = inner.fullName === TIMESTAMP ? 'time' : outlineOfMessage(inner);
    if (field.map) return { map: outline };
    return field.repeated ? { list: outline } : outline;
  });
}

function outlineOfSchema(whole) {
  const { schema } = withoutNull(whole);
  if (schema.enum) return schema.enum.toSorted();
  if (schema.format === 'date-time') return 'time';
  if (schema.items) return { list: outlineOfSchema(schema.items) };
  if (schema.propertyNames) return { map: outlineOfSchema(schema.additionalProperties) };
  if (schema.type !== 'object') return { string: 'string', integer: 'int32', boolean: 'bool' }[schema.type] ?? 'bytes';
  const fields = fieldsOf(schema).filter((field) => !ONLY_FOR_BIRD.includes(field.name));
  return Object.fromEntries(fields.map((field) => [field.name, outlineOfSchema(field.schema)]));
}

describe.each(rpcs)('$method agrees with its operation', ({ request, response, streams, operation }) => {
  it('in its request', () => {
    const parts = [operation.params, operation.query, operation.body].filter(Boolean);
    const fields = parts.flatMap((part) => Object.entries(outlineOfSchema(jsonSchemaOf(part, 'input'))));
    const expected = Object.fromEntries(fields);
    expect(Object.keys(expected)).toHaveLength(fields.length);
    if (operation.method === 'PATCH') expected.clear = { list: 'string' };
    // The enum is shared with answers, and validation refuses the status that only Godwit sets.
    if (operation.name === 'updateWebhook') expected.status = [...expected.status, 'degraded'].sort();
    expect(outlineOfMessage(request)).toEqual(expected);
  });

  if (streams) return;

  it('in its response', () => {
    const schema = operation.answer && jsonSchemaOf(operation.answer, 'output');
    const expected = schema ? outlineOfSchema(schema) : {};
    // Every endpoint is one message, though only a new one shows its secret.
    for (const endpoint of [expected, expected.data?.list]) if (endpoint?.secret_hint) endpoint.secret = 'string';
    expect(outlineOfMessage(response)).toEqual(expected);
  });
});

it('gives reflection descriptors that name their imports, and their maps as protoc does', () => {
  const files = validDescriptors(loadSync(protoFile, { keepCase: true })).map((bytes) =>
    descriptor.FileDescriptorProto.decode(bytes),
  );
  const own = files.find((file) => file.package === 'godwit.v1');
  expect(own.dependency).toEqual(files.filter((file) => file !== own).map(({ name }) => name));
  const { field, nestedType } = own.messageType.find(({ name }) => name === 'TestWebhookResponse');
  expect(nestedType.map(({ name }) => name)).toEqual(['RequestHeadersEntry']);
  expect(field.find(({ name }) => name === 'request_headers').typeName).toBe('RequestHeadersEntry');
});

describe('reading a request', () => {
  const options = { seed: 7, numRuns: 500 };
  const outcomeOf = (read) => {
    try {
      return read();
    } catch (error) {
      expect(error).toBeInstanceOf(ApiError);
      return undefined;
    }
  };

  it('gives fields or an error of the API, whatever the bytes', async () => {
    const byte = fc.oneof(fc.nat(3), fc.constantFrom(8, 10, 16, 18, 26, 34, 42, 50, 56, 66), fc.nat(255));
    const property = fc.property(fc.constantFrom(...rpcs), fc.array(byte), (each, bytes) => {
      outcomeOf(() => placesOf(each, readRequest(each, Buffer.from(bytes))));
    });
    await fc.assert(property, options);
  });

  it('takes as data exactly what JSON.parse takes, and keeps its bytes', async () => {
    const piece = fc.oneof(fc.json(), fc.constantFrom(' ', '\n', ',', '"type":', '}', '[', ']', '\ufeff', '1.10'));
    const property = fc.property(fc.array(piece, { maxLength: 3 }), (pieces) => {
      const data = Buffer.from(pieces.join(''));
      const bytes = rpc('PublishEvent').request.encode({ organization_id: 'a', type: 'b', data }).finish();
      const event = outcomeOf(() => readEvent(readRequest(rpc('PublishEvent'), bytes)));
      const parsing = expect(() => JSON.parse(data.toString()));
      (event ? parsing.not : parsing).toThrow();
      if (event) expect(event.data.equals(data)).toBe(true);
    });
    await fc.assert(property, options);
  });

  it('keeps any time, on the way out and in', async () => {
    const { request: type } = rpc('PublishEvent');
    const dates = fc.date({ min: new Date('0001-01-01Z'), max: new Date('9999-12-31Z'), noInvalidDate: true });
    const property = fc.property(dates, (date) => {
      const bytes = type.encode(fromJsonForm(type, { timestamp: date.toISOString() })).finish();
      expect(time().parse(toJsonForm(type, type.decode(bytes)).timestamp)).toBe(date.getTime());
    });
    await fc.assert(property, options);
  });
});
