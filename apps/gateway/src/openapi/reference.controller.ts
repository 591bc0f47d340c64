import { Controller, Header } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { z } from 'zod';
import { controllersIn, findRoutes } from '../api/find-routes.ts';
import type { Operation } from '../api/operation.ts';
import { Route } from '../rest/route.ts';
import { openApiDocument } from './document.ts';
import { referencePage } from './reference-page.ts';

const open = { method: 'GET', access: 'public', status: 200 } as const;

/** Each text is made once, on its first request. */
@Controller()
export class ReferenceController {
  private document: string | undefined;
  private page: string | undefined;

  constructor(private readonly modules: ModulesContainer) {}

  @Route({
    name: 'getOpenApi',
    summary: 'Read this API as OpenAPI',
    path: '/openapi.json',
    ...open,
    answer: z.looseObject({ openapi: z.string() }),
  })
  @Header('content-type', 'application/json; charset=utf-8')
  openApi(): string {
    return (this.document ??= JSON.stringify(openApiDocument(this.operations())));
  }

  @Route({ name: 'getReference', summary: 'Read the reference page', path: '/docs', ...open })
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'")
  reference(): string {
    return (this.page ??= referencePage(this.operations()));
  }

  private operations(): Operation[] {
    return findRoutes(controllersIn(this.modules)).map(({ operation }) => operation);
  }
}
