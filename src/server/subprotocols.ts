// Imports nothing, so that a browser page can use it too.

/** Offered as a WebSocket subprotocol by a client that shows approvals itself. */
export const PROTOCOL = 'armature.v1';

/** The subprotocols with which a browser logs in, as it can set no other header. */
export function socketProtocols(secret: string): string[] {
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(secret)));
  return [PROTOCOL, `bearer.${base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')}`];
}
