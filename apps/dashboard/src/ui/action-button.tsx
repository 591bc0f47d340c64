import { LoaderCircle } from 'lucide-react';
import type { ComponentProps } from 'react';

/** While busy it ignores presses but stays enabled, since a disabled button would lose the focus. */
export function ActionButton({ busy, onClick, children, ...props }: { busy: boolean } & ComponentProps<'button'>) {
  return (
    <button
      className="button"
      aria-disabled={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...props}
    >
      {busy && <LoaderCircle className="spinner" />}
      {children}
    </button>
  );
}
