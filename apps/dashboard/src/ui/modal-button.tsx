import { useState, type ComponentProps, type ReactNode } from 'react';

type Props = ComponentProps<'button'> & { modal: (close: () => void) => ReactNode };

export function ModalButton({ modal, ...props }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className="button" aria-haspopup="dialog" onClick={() => setOpen(true)} {...props} />
      {open && modal(() => setOpen(false))}
    </>
  );
}
