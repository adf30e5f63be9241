// The service writes these into the page as it serves it.
const { dataset } = document.documentElement;

/** The path of `CALLBACKD_PUBLIC_URL`, such as `/callbackd`. It is empty at the root of a host. */
export const BASE_PATH = dataset.basePath ?? '';

/** Where single sign-on starts. It is empty if there is none. */
export const SIGN_ON_URL = dataset.signOnUrl ?? '';
