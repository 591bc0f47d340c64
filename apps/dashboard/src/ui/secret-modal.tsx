import { Copyable } from './copy.tsx';
import { Modal } from './modal.tsx';

interface Props {
  what: string;
  secret: string;
  advice: string;
  onClose: () => void;
}

export function SecretModal({ what, secret, advice, onClose }: Props) {
  return (
    <Modal title={`Copy the ${what}`} about={`It is shown only this once. ${advice}`} onClose={onClose}>
      <div className="secret">
        <Copyable text={secret} what={what} />
      </div>
      <div className="row end modal-foot">
        <button className="button primary" onClick={onClose}>
          Done
        </button>
      </div>
    </Modal>
  );
}
