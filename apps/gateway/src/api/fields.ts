import { z } from 'zod';

const LONGEST_TYPE = 256;

function identifier(longest: number) {
  const pattern = new RegExp(`^[A-Za-z0-9_-]{1,${longest}}$`);
  return z.string().regex(pattern, `must be 1 to ${longest} letters, digits, underscores and dashes`);
}

export const organizationId = identifier(64);
export const eventId = identifier(128);

export const eventType = z
  .string()
  .max(LONGEST_TYPE, { abort: true })
  .regex(/^[\w-]+(\.[\w-]+)*$/, 'must be parts of letters, digits, underscores and dashes, joined by dots');

export const subscription = z
  .string()
  .max(LONGEST_TYPE, { abort: true })
  .regex(/^([\w-]+\.)*([\w-]+|\*)$/, 'must be an event type such as email.sent, a family such as email.*, or *');

/** Free text. PostgreSQL cannot store NUL or half of a surrogate pair. */
export function text(longest: number) {
  return z
    .string()
    .refine(
      (value) => value.length <= 2 * longest && Array.from(value).length <= longest,
      `must be at most ${longest} characters`,
    )
    .refine((value) => value.isWellFormed() && !value.includes('\0'), 'must be Unicode text without NUL characters')
    .meta({ maxLength: longest });
}

/** A list that is refused by its length before any entry is looked at. */
export function list<T>(entry: z.ZodType<T>, least: number, most: number) {
  const message = `must have ${least} to ${most} entries`;
  return z.array(z.unknown()).min(least, message).max(most, message).pipe(z.array(entry));
}
