import { type ReactNode, type SubmitEvent, useEffect } from 'react';
import { Api } from '../client/api.js';
import { useTask } from '../client/hooks.js';
import { storeSecret } from '../client/secret.js';
import { Problem } from '../parts/basics.js';

export function SignIn({ reason, onSignIn }: { reason: string; onSignIn(secret: string): void }): ReactNode {
  const task = useTask();
  useEffect(() => {
    document.title = 'Sign in · Armature Studio';
  }, []);
  const submit = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const secret = String(form.get('secret')).trim();
    task.run(async () => {
      if (!/^[ -~]+$/.test(secret)) throw new Error('No token or key has such characters. Copy it again.');
      await new Api(secret, () => {}).sessions(1);
      storeSecret(secret, form.has('lasting'));
      onSignIn(secret);
    });
  };
  return (
    <main className="sign-in">
      <form className="card stack" onSubmit={submit}>
        <h1 className="brand">
          <img src="studio/icon.svg" alt="" />
          Armature Studio
        </h1>
        <p className="muted">
          Use the token that <code>armature serve</code> printed or was given, or your SolidX API key.
        </p>
        <label className="stack">
          Token or API key
          {/* biome-ignore lint/a11y/noAutofocus: it is all that the page is for. */}
          <input name="secret" type="password" autoComplete="current-password" required autoFocus />
        </label>
        <label className="check">
          <input name="lasting" type="checkbox" />
          Stay signed in on this browser
        </label>
        {!task.isBusy && <Problem text={task.error || reason} />}
        <button type="submit" className="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
