import { InvalidArgumentError } from 'commander';

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** An age becomes a time. A time stays as it is written, for the API to judge. */
export function moment(text: string): string {
  if (/^\d{4}-\d\d-\d\d[T ]/i.test(text)) return text;
  const [, amount, unit] = /^(\d{1,5}(?:\.\d+)?) ?([smhd])$/.exec(text) ?? [];
  if (!unit)
    throw new InvalidArgumentError('Give an age such as 30m, 6h or 2d, or a time such as 2027-01-02T15:04:05Z.');
  return new Date(Date.now() - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]).toISOString();
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const end = most === Number.MAX_SAFE_INTEGER ? 'up' : `to ${most}`;
    throw new InvalidArgumentError(`Give a whole number from ${least} ${end}.`);
  };
}

export function identifier(text: string): string {
  if (/^[\w-]+$/.test(text)) return text;
  throw new InvalidArgumentError('An id has only letters, digits, underscores and dashes.');
}

/** Narrower than the API's, so that it can be shown in a command without quotes. */
export function idempotencyKey(text: string): string {
  if (/^[\w.:/+-]{1,255}$/.test(text)) return text;
  throw new InvalidArgumentError('Use up to 255 letters, digits and the signs _ . : / + -');
}

export function list(text: string): string[] {
  return text.split(',').flatMap((part) => part.trim() || []);
}

export function addHeader(text: string, earlier?: Record<string, string>): Record<string, string> {
  const [, name, value = ''] = /^([^:]+):(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as "Name: value".');
  return { ...earlier, [name.trim()]: value.trim() };
}
