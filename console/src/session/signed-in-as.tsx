import { KeyRound, UserRound } from 'lucide-react';
import { useCaller } from '../api/queries.js';
import { ROLE_NAMES } from './scope.js';
import styles from './signed-in-as.module.css';

export function SignedInAs() {
  const caller = useCaller().data;
  return (
    <p className={styles.caller}>
      {caller && (
        <>
          {caller.kind === 'user' ? <UserRound /> : <KeyRound />}
          <span>
            <span className="for-screen-readers">Signed in as </span>
            <strong>{caller.name}</strong> {ROLE_NAMES[caller.role]}
          </span>
        </>
      )}
    </p>
  );
}
