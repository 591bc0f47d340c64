import { Copy } from 'lucide-react';
import { toast, toastProblem } from './toasts.tsx';

export function CopyButton({ text, what }: { text: string; what: string }) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast(`Copied the ${what}`);
    } catch {
      toastProblem(new Error('The browser does not allow copying here. Select the text and copy it.'));
    }
  };
  return (
    <button type="button" className="button quiet icon" aria-label={`Copy the ${what}`} onClick={() => void copy()}>
      <Copy />
    </button>
  );
}

export function Copyable({ text, what }: { text: string; what: string }) {
  return (
    <span className="copyable">
      <code>{text}</code>
      <CopyButton text={text} what={what} />
    </span>
  );
}
