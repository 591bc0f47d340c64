import { Dialog } from '@base-ui/react/dialog';
import type { UseMutationResult } from '@tanstack/react-query';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton } from './action-button.tsx';
import { onSubmitted, type FormValue } from './form.tsx';
import { Problem } from './notice.tsx';

interface Props {
  title: string;
  about?: ReactNode;
  /** A sheet stands at the side and only shows things, so a click beside it may close it. */
  sheet?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

/** Open for as long as it is rendered. */
export function Modal({ title, about, sheet, onClose, children }: Props) {
  return (
    <Dialog.Root open onOpenChange={onClose} disablePointerDismissal={!sheet}>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup className={sheet ? 'modal sheet' : 'modal'}>
          <div className="modal-head">
            <Dialog.Title>{title}</Dialog.Title>
            {about && <Dialog.Description className="muted">{about}</Dialog.Description>}
          </div>
          {children}
          <Dialog.Close className="button quiet icon modal-close" aria-label="Close">
            <X />
          </Dialog.Close>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface FormProps<Answer> extends Props {
  action: UseMutationResult<Answer, Error, FormValue>;
  submit: string;
  danger?: boolean;
  disabled?: boolean;
}

export function FormModal<Answer>({ action, submit, danger, disabled, children, ...props }: FormProps<Answer>) {
  return (
    <Modal {...props}>
      <form className="stack" onSubmit={onSubmitted(action.mutate)}>
        {children}
        <Problem error={action.error} />
        <div className="row end modal-foot">
          <Dialog.Close className="button">{action.isSuccess ? 'Done' : 'Cancel'}</Dialog.Close>
          <ActionButton
            className={danger ? 'button danger' : 'button primary'}
            busy={action.isPending}
            disabled={disabled}
          >
            {submit}
          </ActionButton>
        </div>
      </form>
    </Modal>
  );
}
