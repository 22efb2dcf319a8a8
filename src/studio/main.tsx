import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Api } from './client/api.js';
import { forgetSecret, storedSecret, takeLinkedSecret } from './client/secret.js';
import { Shell } from './shell.js';
import { drafts } from './views/chat.js';
import { SignIn } from './views/sign-in.js';

function Studio(): ReactNode {
  const [secret, setSecret] = useState(storedSecret);
  const [reason, setReason] = useState('');
  useEffect(() => {
    const onLink = (): void => {
      takeLinkedSecret();
      setSecret(storedSecret());
    };
    addEventListener('hashchange', onLink);
    addEventListener('storage', onLink);
    return () => {
      removeEventListener('hashchange', onLink);
      removeEventListener('storage', onLink);
    };
  }, []);
  const api = useMemo(() => {
    const signOut = (why: string): void => {
      // A late refusal of an earlier secret must not end this one.
      if (storedSecret() !== secret) return;
      forgetSecret();
      drafts.clear();
      setReason(why);
      setSecret(null);
    };
    return secret ? new Api(secret, signOut) : undefined;
  }, [secret]);
  return api ? <Shell key={secret} api={api} /> : <SignIn reason={reason} onSignIn={setSecret} />;
}

takeLinkedSecret();
createRoot(document.getElementById('studio') as HTMLElement).render(<Studio />);
