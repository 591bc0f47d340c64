import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fastifyStatic } from '@fastify/static';
import type { Settings } from '@godwit/runtime';
import type { FastifyInstance } from 'fastify';
import { escape } from '../escape-html.ts';

const SITE = join(createRequire(import.meta.url).resolve('@godwit/dashboard/package.json'), '../dist/site');

/** Serves the dashboard's files to anyone. They hold no data: the page gets that from the API, with its own token. */
export async function serveDashboard(fastify: FastifyInstance, settings: Settings): Promise<void> {
  const headers = safetyHeaders(settings);
  await fastify.register(async (site) => {
    site.addHook('onRoute', (route) => {
      route.config = { ...route.config, open: true };
    });
    site.addHook('onRequest', (_request, reply, done) => {
      reply.headers(headers);
      done();
    });
    await site.register(fastifyStatic, {
      root: join(SITE, 'assets'),
      prefix: '/dashboard/assets/',
      preCompressed: true,
      // Their names hold a hash of their content.
      immutable: true,
      maxAge: '1y',
      suppressWarning: true,
    });
    for (const path of ['/dashboard', '/dashboard/*'])
      site.get(path, async ({ url }, reply) =>
        reply
          .type('text/html; charset=utf-8')
          .header('cache-control', 'no-cache')
          .send(await pageAt(url, settings)),
      );
    site.get('/', (_request, reply) => reply.redirect('dashboard'));
  });
}

/** Every view is the same page. It names its files by relative paths, which also hold behind a proxy's prefix. */
async function pageAt(url: string, { productName }: Settings): Promise<string> {
  const depth = url.replace(/\?.*/s, '').split('/').length - 2;
  return (await readFile(join(SITE, 'index.html'), 'utf8'))
    .replaceAll('"./assets/', `"${'../'.repeat(depth)}dashboard/assets/`)
    .replace('{{product}}', () => escape(productName));
}

function safetyHeaders({ frameOrigins }: Settings): Record<string, string> {
  const policy = [
    "default-src 'none'",
    ...['script', 'style', 'font', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
    `frame-ancestors ${frameOrigins.join(' ') || "'none'"}`,
    // No script, ours or a library's, can turn text into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ];
  return {
    'content-security-policy': policy.join('; '),
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
  };
}
