import { Copy } from 'lucide-react';
import { Button } from './button.js';
import styles from './copy.module.css';
import { toast } from '../messages/toasts.js';
import { words } from '../words.js';

export function copy(text: string, message: string): void {
  // Browsers offer the clipboard only over https and on localhost, and in a frame only if its parent allows it.
  // Elsewhere, the user copies the text from a prompt.
  const byHand = () => void prompt(words.copyByHand, text);
  if (isSecureContext) navigator.clipboard.writeText(text).then(() => toast(message), byHand);
  else byHand();
}

export function Copyable({ text, what }: { text: string; what: string }) {
  return (
    <span className={styles.copyable}>
      <code>{text}</code>
      <Button kind="quiet" icon={Copy} aria-label={words.copy(what)} onClick={() => copy(text, words.copied(what))} />
    </span>
  );
}
