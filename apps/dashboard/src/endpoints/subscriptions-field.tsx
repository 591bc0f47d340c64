import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { catalogQuery, type EventType } from '../catalog/catalog-query.ts';
import { Checkbox, Field, listed, type FormValue } from '../ui/form.tsx';
import { Loaded } from '../ui/loaded.tsx';

const SEARCHABLE_FROM = 12;

export function SubscriptionsField({ initial }: { initial: string[] }) {
  const catalog = useQuery(catalogQuery);
  const [all, setAll] = useState(initial.includes('*'));
  const named = initial.filter((name) => name !== '*');
  return (
    <fieldset className="field">
      <legend>Events</legend>
      <Checkbox name="all_events" checked={all} onChange={({ target }) => setAll(target.checked)}>
        All events, including types that are added later
      </Checkbox>
      {!all && (
        <Loaded query={catalog}>
          {(types) =>
            types.length > 0 ? (
              <Picker types={types} initial={named} />
            ) : (
              <Field
                label="Event types"
                hint="Separate them with commas. invoice.* is every type that starts with “invoice.”."
              >
                <input
                  name="events"
                  className="mono"
                  placeholder="invoice.paid, email.*"
                  defaultValue={named.join(', ')}
                />
              </Field>
            )
          }
        </Loaded>
      )}
    </fieldset>
  );
}

export function readSubscriptions(value: FormValue): string[] {
  const events = value('all_events') ? ['*'] : listed(value('events'));
  if (events.length === 0) throw new Error('Choose at least one event type.');
  return events;
}

function Picker({ types, initial }: { types: EventType[]; initial: string[] }) {
  const [chosen, setChosen] = useState(initial);
  const [search, setSearch] = useState('');
  const descriptions = new Map(types.map(({ name, description }) => [name, description]));
  const groups = types.flatMap(({ name }) => (name.includes('.') ? name.replace(/\..*/, '.*') : []));
  // What the endpoint already has stays on offer, also if the catalog has dropped it.
  const offered = [...new Set([...groups, ...descriptions.keys(), ...initial])].sort();
  const shown = offered.filter((name) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const isCovered = (name: string) =>
    chosen.some((group) => group !== name && group.endsWith('*') && name.startsWith(group.slice(0, -1)));
  return (
    <>
      <input type="hidden" name="events" value={chosen.filter((name) => !isCovered(name)).join()} />
      {types.length >= SEARCHABLE_FROM && (
        <input
          type="search"
          aria-label="Find an event type"
          placeholder="Find an event type"
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      <div className="picker">
        {shown.map((name) => (
          <Checkbox
            key={name}
            checked={chosen.includes(name) || isCovered(name)}
            disabled={isCovered(name)}
            onChange={({ target }) =>
              setChosen(target.checked ? [...chosen, name] : chosen.filter((other) => other !== name))
            }
          >
            <code className={name.endsWith('*') ? 'strong' : undefined}>{name}</code>{' '}
            <span className="muted small">{name.endsWith('*') ? 'The whole group' : descriptions.get(name)}</span>
          </Checkbox>
        ))}
        {shown.length === 0 && <p className="muted">No event type has that in its name.</p>}
      </div>
    </>
  );
}
