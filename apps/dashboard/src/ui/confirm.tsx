import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { FormValue } from './form.tsx';
import { FormModal } from './modal.tsx';
import { toast } from './toasts.tsx';

interface Props {
  title: string;
  about: ReactNode;
  submit: string;
  /** What to announce afterwards. */
  done: string;
  act: () => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** Asks before something that loses data or deliveries. */
export function Confirm({ act, done, ...props }: Props) {
  const action = useMutation<unknown, Error, FormValue>({
    mutationFn: act,
    onSuccess() {
      toast(done);
      props.onClose();
    },
  });
  return <FormModal danger action={action} {...props} />;
}
