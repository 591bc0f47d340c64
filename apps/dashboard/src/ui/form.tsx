import { cloneElement, useId, type ComponentProps, type ReactElement, type ReactNode, type SubmitEvent } from 'react';

interface Props {
  label: string;
  hint?: ReactNode;
  children: ReactElement<ComponentProps<'input'>>;
}

export function Field({ label, hint, children }: Props) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Checkbox({ children, ...props }: ComponentProps<'input'>) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...props} />
      <span>{children}</span>
    </label>
  );
}

/** The trimmed text of a form's field. A box that is not ticked has none. */
export type FormValue = (name: string) => string;

export function onSubmitted(handle: (value: FormValue) => void) {
  return (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    handle((name) => ((data.get(name) as string | null) ?? '').trim());
  };
}

/** The entries of a list as people type one. */
export function listed(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean);
}
