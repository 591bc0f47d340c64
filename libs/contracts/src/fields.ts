import { z } from 'zod';

/** Milliseconds since the Unix epoch. */
export const instant = z.number();

/** The exact request body of an event. It travels beside a record's JSON, never inside it. */
export const body = z.custom<Buffer>((value) => Buffer.isBuffer(value));
