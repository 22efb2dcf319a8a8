const KEY = 'armature.secret.v1';
const LINKED = '#token=';

export function storedSecret(): string | null {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

/** Unless it is `lasting`, it is gone when the tab closes. */
export function storeSecret(secret: string, lasting: boolean): void {
  (lasting ? localStorage : sessionStorage).setItem(KEY, secret);
}

export function forgetSecret(): void {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/** Moves the token out of the address that `serve` printed. */
export function takeLinkedSecret(): void {
  if (!location.hash.startsWith(LINKED)) return;
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  history.replaceState(null, '', '#/');
  if (token) storeSecret(token, false);
}
