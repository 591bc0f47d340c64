import { useMutation, useQuery } from '@tanstack/react-query';
import { answerOf, api } from '../api/client.ts';
import { jsonPieces } from '../text/json-pieces.ts';
import { Confirm } from '../ui/confirm.tsx';
import { Field, type FormValue } from '../ui/form.tsx';
import { ModalButton } from '../ui/modal-button.tsx';
import { FormModal } from '../ui/modal.tsx';
import { catalogQuery, type EventType } from './catalog-query.ts';

export function EventTypeForm({ type, onClose }: { type?: EventType; onClose: () => void }) {
  const catalog = useQuery(catalogQuery).data;
  const save = useMutation({
    mutationFn(value: FormValue) {
      const name = value('name');
      if (!type && catalog?.some((other) => other.name === name)) throw new Error(`${name} is already in the catalog.`);
      const json = bodyText(value('description'), value('example'));
      return answerOf(
        api().PUT('/v1/event-types/{name}', { params: { path: { name } }, body: {}, bodySerializer: () => json }),
      );
    },
    onSuccess: onClose,
  });
  const example = jsonPieces(type?.example ?? '').map(({ text }) => text);
  return (
    <FormModal title={type ? 'Edit the event type' : 'Add an event type'} submit="Save" action={save} onClose={onClose}>
      <Field label="Name" hint="Letters, digits, dashes and underscores, in parts joined by dots.">
        <input
          name="name"
          className="mono"
          required
          pattern="\s*[\w\-]+(\.[\w\-]+)*\s*"
          placeholder="invoice.paid"
          readOnly={Boolean(type)}
          defaultValue={type?.name}
        />
      </Field>
      <Field label="Description">
        <input name="description" maxLength={1024} placeholder="Optional" defaultValue={type?.description} />
      </Field>
      <Field label="Example data">
        <textarea
          name="example"
          className="mono"
          rows={7}
          placeholder="Optional JSON"
          spellCheck={false}
          defaultValue={example.join('')}
        />
      </Field>
    </FormModal>
  );
}

export function EventTypeButtons({ type }: { type: EventType }) {
  const { name } = type;
  return (
    <div className="row">
      <ModalButton
        className="button quiet"
        aria-label={`Edit ${name}`}
        modal={(close) => <EventTypeForm type={type} onClose={close} />}
      >
        Edit
      </ModalButton>
      <ModalButton
        className="button quiet"
        aria-label={`Remove ${name}`}
        modal={(close) => (
          <Confirm
            title={`Remove ${name}?`}
            about="Customers can no longer choose it. Endpoints that already subscribe to it go on getting it."
            submit="Remove"
            done={`Removed ${name}`}
            act={() => answerOf(api().DELETE('/v1/event-types/{name}', { params: { path: { name } } }))}
            onClose={close}
          />
        )}
      >
        Remove
      </ModalButton>
    </div>
  );
}

/** The example goes in as it was typed, so that its numbers keep their digits. */
function bodyText(description: string, example: string): string {
  if (!example) return JSON.stringify({ description });
  try {
    JSON.parse(example);
  } catch (cause) {
    throw new Error(`The example is not JSON: ${(cause as Error).message}`, { cause });
  }
  return `{"description":${JSON.stringify(description)},"example":${example}}`;
}
