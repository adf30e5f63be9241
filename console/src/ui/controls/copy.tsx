import { Copy } from 'lucide-react';
import { Button } from './button.js';
import styles from './copy.module.css';
import { toast } from '../messages/toasts.js';

export function copy(text: string, message: string): void {
  // Browsers offer the clipboard only over https and on localhost. Elsewhere, the user copies the text from a prompt.
  if (!isSecureContext) return void prompt('Copy this:', text);
  navigator.clipboard.writeText(text).then(
    () => toast(message),
    () => toast('The browser did not allow copying.', 'bad'),
  );
}

export function Copyable({ text, what }: { text: string; what: string }) {
  return (
    <span className={styles.copyable}>
      <code>{text}</code>
      <Button
        kind="quiet"
        icon={Copy}
        aria-label={`Copy the ${what}`}
        onClick={() => copy(text, `Copied the ${what}.`)}
      />
    </span>
  );
}
