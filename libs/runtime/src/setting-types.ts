import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';

/* Each message completes the sentence "GODWIT_X must be …", and never repeats the value, which may be a secret. */

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;

export function durationMs(least: string, most: string): z.ZodType<number, string> {
  const message = `a duration with a unit (such as 250ms, 5s, 30m, 72h or 5d) from ${least} to ${most}`;
  return z
    .string()
    .transform(toMs)
    .pipe(z.number(message).min(toMs(least), message).max(toMs(most), message));
}

function toMs(text: string): number {
  const [, amount, unit] = DURATION.exec(text) ?? [];
  return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
}

export function wholeNumber(least: number, most: number): z.ZodType<number, string> {
  const message = `a whole number from ${least} to ${most}`;
  return z.string().regex(/^\d+$/, message).transform(Number).pipe(z.number().min(least, message).max(most, message));
}

export function list<T>(item: z.ZodType<T, string>): z.ZodType<T[], string> {
  return z
    .string()
    .transform((text) => text.split(',').flatMap((part) => part.trim() || []))
    .pipe(z.array(item).min(1, 'a comma-separated list with at least one entry'));
}

export const flag = z.stringbool('true or false');

export const hostAndPort = z
  .string()
  .refine((text) => /^[^/@]+:\d+$/.test(text) && URL.canParse(`tcp://${text}`), 'written as host:port');

export const network = z
  .string()
  .refine(
    (text) => ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text),
    'a comma-separated list of CIDR networks, such as 10.0.0.0/8,127.0.0.1/32',
  );

/** Read without its last slash, so that a path can follow. */
export const baseUrl = z
  .string()
  .refine(
    (text) => /^https?:\/\/[^?#@]+$/i.test(text) && URL.canParse(text),
    'a URL such as https://webhooks.example.com, without a password, query or fragment',
  )
  .transform((text) => new URL(text).href.replace(/\/+$/, ''));

/** As a content security policy takes it, so a star may stand for subdomains. */
export const origin = z
  .string()
  .regex(
    /^https?:\/\/(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*(:\d+)?\/?$/i,
    'a comma-separated list of origins without a path, such as https://app.example.com,https://*.example.org',
  )
  .transform((text) => text.replace(/\/$/, ''));

export const postgresUrl = z
  .string()
  .regex(/^postgres(ql)?:\/\//, 'a URL such as postgres://user:password@host/database');

/** Gives the file's text. */
export const certificateFile = z
  .string()
  .transform(readCertificates)
  .pipe(z.string('the path of a readable file of PEM certificates'));

function readCertificates(path: string): string | undefined {
  try {
    const pem = readFileSync(path, 'utf8');
    // TLS itself would take any text, and then trust nobody.
    new X509Certificate(pem);
    return pem;
  } catch {
    return undefined;
  }
}

export function key(leastLength: number, prefix = ''): z.ZodType<string, string> {
  const start = prefix && `, starting with ${prefix}`;
  return z
    .string()
    .regex(
      new RegExp(`^(?=${prefix})[!-~]{${leastLength},}$`),
      `at least ${leastLength} ASCII characters without spaces${start}`,
    );
}
