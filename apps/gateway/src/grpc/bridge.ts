import type { Metadata } from '@grpc/grpc-js';
import type { INestApplicationContext } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { Access } from '../access/access.ts';
import type { Grant } from '../access/caller.ts';
import { CallRunner } from '../api/call-runner.ts';
import { checkCall, type Input } from '../api/check-call.ts';
import { controllersIn, findRoutes } from '../api/find-routes.ts';
import type { Operation } from '../api/operation.ts';
import { fromJsonForm, type Fields } from './json-form.ts';
import { placesOf, readRequest } from './read-request.ts';
import { findRpcs, type Rpc } from './rpcs.ts';

type Handler = (call: unknown) => Promise<Fields | undefined>;

/** Leads an RPC through the permissions, validation and controller method of its operation. */
export class Bridge {
  readonly rpcs: Rpc[];
  private readonly handlers = new Map<Operation, Handler>();
  private readonly access: Access;
  private readonly runner: CallRunner;

  constructor(app: INestApplicationContext) {
    this.access = app.get(Access);
    this.runner = app.get(CallRunner);
    for (const { operation, controller, method } of findRoutes(controllersIn(app.get(ModulesContainer)))) {
      const instance = app.get<Record<string, Handler>>(controller);
      this.handlers.set(operation, (instance[method] as Handler).bind(instance));
    }
    this.rpcs = findRpcs([...this.handlers.keys()]);
  }

  async grant({ operation }: Rpc, metadata: Metadata): Promise<Grant> {
    return this.access.grant(textOf(metadata, 'authorization'), textOf(metadata, 'x-organization-id'), operation);
  }

  /** Answers the response message of a unary call. */
  async answer(rpc: Rpc, bytes: Buffer, metadata: Metadata, onReplay: () => void): Promise<Fields> {
    const { operation } = rpc;
    const grant = await this.grant(rpc, metadata);
    const request = readRequest(rpc, bytes);
    const input = { ...placesOf(rpc, request), idempotencyKey: textOf(metadata, 'idempotency-key') };
    const work = async () => ({ body: await this.invoke(operation, grant, input) });
    const { body = {} } = operation.publishes
      ? await work()
      : await this.runner.run({ operation, grant, ...input, content: canonical(request), onReplay }, work);
    return fromJsonForm(rpc.response, body);
  }

  async invoke(operation: Operation, grant: Grant, input: Input): Promise<Fields | undefined> {
    return (this.handlers.get(operation) as Handler)(checkCall(operation, grant, input));
  }
}

export function textOf(metadata: Metadata, key: string): string | undefined {
  return metadata.get(key)[0]?.toString();
}

/** Clients write a map's entries in any order, also when they send the same request again. */
function canonical(request: Fields): string {
  return JSON.stringify(request, (_key, value: unknown) =>
    value instanceof Object && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}
