import protobuf, { type Enum, type Field, type Type } from 'protobufjs';
import { writeTime } from '../api/time.ts';

export type Fields = Record<string, unknown>;

interface Timestamp {
  seconds: number | { toString(): string };
  nanos: number;
}

export const TIMESTAMP = '.google.protobuf.Timestamp';

/** A decoded message as the REST API would have received it, without what is unset or empty. Bytes stay bytes. */
export function toJsonForm(type: Type, message: Fields): Fields {
  const json: Fields = {};
  for (const field of type.fieldsArray) {
    if (!Object.hasOwn(message, field.name)) continue;
    const value = message[field.name];
    if (field.repeated || field.map) {
      if (Object.keys(value as object).length === 0) continue;
      json[field.name] = field.map ? value : (value as unknown[]).map((each) => readValue(field, each));
    } else if (value || field.partOf) {
      // Some clients write the zero of a field that has no presence, and others leave it out.
      json[field.name] = readValue(field, value);
    }
  }
  return json;
}

/** A REST answer as a message. Null becomes unset. */
export function fromJsonForm(type: Type, json: Fields): Fields {
  const message: Fields = {};
  for (const field of type.fieldsArray) {
    const value = json[field.name];
    if (value === undefined || value === null) continue;
    message[field.name] = field.repeated
      ? (value as unknown[]).map((each) => writeValue(field, each))
      : writeValue(field, value);
  }
  return message;
}

/** What goes before `active` in `WEBHOOK_STATUS_ACTIVE`. */
export function prefixOf({ name }: Enum): string {
  return `${name.replaceAll(/(?<=.)[A-Z]/g, '_$&').toUpperCase()}_`;
}

function readValue({ resolvedType: type }: Field, value: unknown): unknown {
  if (!type) return value;
  if (type instanceof protobuf.Enum)
    return type.valuesById[value as number]?.slice(prefixOf(type).length).toLowerCase() ?? value;
  return type.fullName === TIMESTAMP ? timeText(value as Timestamp) : toJsonForm(type, value as Fields);
}

function writeValue({ resolvedType: type }: Field, value: unknown): unknown {
  if (!type) return value;
  if (type instanceof protobuf.Enum) return prefixOf(type) + (value as string).toUpperCase();
  if (type.fullName !== TIMESTAMP) return fromJsonForm(type, value as Fields);
  const ms = Date.parse(value as string);
  const seconds = Math.floor(ms / 1000);
  return { seconds, nanos: (ms - seconds * 1000) * 1e6 };
}

/** A time that is out of range becomes a text that validation refuses. */
function timeText({ seconds, nanos }: Timestamp): string {
  const date = new Date(Number(seconds.toString()) * 1000);
  if (Number.isNaN(date.getTime()) || nanos < 0 || nanos >= 1e9) return 'out of range';
  return writeTime(date).replace('.000', `.${String(nanos).padStart(9, '0')}`);
}
