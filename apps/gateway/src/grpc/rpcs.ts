import { protoFile } from '@godwit/contracts';
import protobuf, { type Service, type Type } from 'protobufjs';
import type { Operation } from '../api/operation.ts';

/** A method of the proto file, and the operation that it stands for. */
export interface Rpc {
  service: string;
  method: string;
  path: string;
  streams: boolean;
  request: Type;
  response: Type;
  operation: Operation;
}

export const PACKAGE = 'godwit.v1';

/** `GetWebhook` stands for `getWebhook`, and `PublishEventStream` for `publishEvent` with each message. */
export function findRpcs(operations: Operation[]): Rpc[] {
  const root = new protobuf.Root().loadSync(protoFile, { keepCase: true });
  root.resolveAll();
  const services = (root.lookup(PACKAGE) as protobuf.Namespace).nestedArray.filter(
    (each): each is Service => each instanceof protobuf.Service,
  );
  return services.flatMap(({ name: service, methodsArray }) =>
    methodsArray.map(({ name: method, requestStream = false, resolvedRequestType, resolvedResponseType }) => {
      const wanted = method.replace(/^./, (first) => first.toLowerCase()).replace(/Stream$/, '');
      const operation = operations.find(({ name }) => name === wanted);
      if (!operation) throw new Error(`The proto file has ${method}, but there is no operation ${wanted}.`);
      return {
        service: `${PACKAGE}.${service}`,
        method,
        path: `/${PACKAGE}.${service}/${method}`,
        streams: requestStream,
        request: resolvedRequestType as Type,
        response: resolvedResponseType as Type,
        operation,
      };
    }),
  );
}
