import styles from './brand.module.css';
import logo from './logo.svg';

export function Brand() {
  return (
    <span className={styles.brand}>
      <img src={logo} alt="" width={26} height={26} /> callbackd
    </span>
  );
}
