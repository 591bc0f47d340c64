import { useEffect, useRef, type ComponentProps, type ReactNode } from 'react';
import { Link } from 'react-router';
import { fromField, toField } from '../text/times.ts';
import { FIRST_PAGE, useAddress } from './address.ts';
import { onSubmitted } from './form.tsx';
import { useZone } from './time.tsx';

const TIME_FILTERS = ['after', 'before'];

/** A form whose fields, with these names, are the query of the address. */
export function Filters({ names, children }: { names: string[]; children: ReactNode }) {
  const { get, set, linkTo } = useAddress();
  const zone = useZone();
  const apply = onSubmitted((value) => {
    // A field names a minute, and the range includes all of it.
    const time = (name: string) => value(name) && value(name) + (name === 'before' ? ':59.999' : '');
    const read = (name: string) => (TIME_FILTERS.includes(name) ? fromField(time(name), zone) : value(name));
    set({ ...FIRST_PAGE, ...Object.fromEntries(names.map((name) => [name, read(name)])) });
  });
  return (
    <form className="filters" role="search" onSubmit={apply}>
      {children}
      <button className="button">Search</button>
      {names.some(get) && (
        <Link
          className="button quiet"
          to={linkTo({ ...FIRST_PAGE, ...Object.fromEntries(names.map((name) => [name, ''])) })}
        >
          Clear
        </Link>
      )}
    </form>
  );
}

export function TextFilter({ name, label, ...props }: { name: string; label: string } & ComponentProps<'input'>) {
  const field = useShown<HTMLInputElement>(useAddress().get(name) ?? '');
  return (
    <input ref={field} name={name} type="search" aria-label={label} placeholder={label} spellCheck={false} {...props} />
  );
}

export function ChoiceFilter({
  name,
  label,
  choices,
}: {
  name: string;
  label: string;
  choices: Record<string, string>;
}) {
  const chosen = useAddress().oneOf(name, Object.keys(choices));
  const field = useShown<HTMLSelectElement>(chosen ?? '');
  return (
    <select ref={field} name={name} aria-label={label} onChange={({ target }) => target.form?.requestSubmit()}>
      <option value="">Any {label.toLowerCase()}</option>
      {Object.entries(choices).map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function TimeFilter({ name, label }: { name: 'after' | 'before'; label: string }) {
  const field = useShown<HTMLInputElement>(toField(useAddress().get(name), useZone()));
  return (
    <label className="time-filter">
      <span>{label}</span>
      <input ref={field} name={name} type="datetime-local" max="9999-12-31T23:59" />
    </label>
  );
}

/** The user types freely, and the field follows the address whenever that changes. */
function useShown<Field extends { value: string }>(value: string) {
  const field = useRef<Field>(null);
  useEffect(() => {
    if (field.current) field.current.value = value;
  }, [value]);
  return field;
}
