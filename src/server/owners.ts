/** Of the sessions that are begun with the server's token. */
export const TOKEN_OWNER = 'token';

const USER = 'user:';

export function ownerOf(userId: number): string {
  return USER + userId;
}

export function userIdOf(owner: string | undefined): number | null {
  return owner?.startsWith(USER) ? Number(owner.slice(USER.length)) : null;
}
