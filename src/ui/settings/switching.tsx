import { type ReactNode, useEffect, useState } from 'react';
import type { App } from '../../app/app.js';
import { modelFor, providerOf } from '../../config/models.js';
import { PROVIDER_NAMES, providerNamed } from '../../config/providers.js';
import { configuredModels, type ModelPick, settingsOf } from '../../config/switch-model.js';
import { chooseModel } from '../../providers/target.js';
import { InputError } from '../../runtime/errors.js';
import type { CommandContext } from '../commands/command.js';
import { type Option, Picker } from '../components/picker.js';
import { style } from '../text/style.js';
import { hasModel } from './first-run.js';
import { downloadNote } from './local-offer.js';
import { isReady, saveModel, targetFor } from './models.js';
import { Setup } from './setup.js';

/** Opens the walk-through, and says what came of it. */
export async function setUpModel(context: CommandContext, wanted?: ModelPick): Promise<void> {
  const { app, conversation, openView, applySettings } = context;
  let saved: ModelPick | undefined;
  await openView((close) => {
    const done = (model?: ModelPick): void => {
      saved = model;
      close();
    };
    return <Setup app={app} wanted={wanted} done={done} />;
  });
  conversation.notice(
    saved
      ? `${idOf(saved)} answered, and is now your model.`
      : 'No model was set up. /model does that any time.',
  );
  if (saved) applySettings();
}

export async function switchModel(context: CommandContext, argument: string): Promise<void> {
  const { app, conversation, applySettings } = context;
  const current = (await app.agents())[0]?.model;
  if (!argument && !current && !(await hasModel(app))) return setUpModel(context);
  const choice = argument ? { id: argument, lasting: false } : await ask(context, current);
  if (!choice) return;
  if (choice.id === SET_UP) return setUpModel(context);

  const pick = parse(app, choice.id, current);
  const model = settingsOf(app.settings, pick);
  if (!isReady(app, model) || !pick.name || downloadOf(app, idOf(pick))) return setUpModel(context, pick);
  // Ollama says now whether it has the model.
  await (await import('../../providers/connect.js')).connect(targetFor(app, model));
  if (choice.lasting) await saveModel(app, model);
  else app.switchModel(pick);
  conversation.notice(`Model ${idOf(pick)}, ${choice.lasting ? 'saved as the default' : 'until you leave'}.`);
  applySettings();
}

const SET_UP = '';

function idOf({ provider, name }: ModelPick): string {
  return `${provider}/${name}`;
}

function downloadOf(app: App, id: string): string | undefined {
  return id.startsWith('local/') ? downloadNote(id.slice('local/'.length), app.loaded.env) : undefined;
}

function parse(app: App, id: string, current: string | undefined): ModelPick {
  const [, prefix = '', rest = ''] = /^(\w+)(?:\/(.*))?$/s.exec(id) ?? [];
  const named = providerNamed(prefix);
  const present = providerNamed(current?.split('/')[0] ?? '');
  const base = present
    ? settingsOf(app.settings, { provider: present, name: '' })
    : modelFor(app.settings, '');
  const provider = named ?? providerOf({ name: id }, base);
  const name = named ? rest : id;
  // A local model's name may be a path, with spaces, or left for the walk-through to ask.
  if (provider === 'local' || (provider && /^\S+$/.test(name))) return { provider, name };
  throw new InputError(
    `Write /model PROVIDER/NAME, where the provider is one of ${PROVIDER_NAMES.join(', ')}.`,
  );
}

async function ask(
  { app, openView }: CommandContext,
  current: string | undefined,
): Promise<{ id: string; lasting: boolean } | undefined> {
  let choice: Awaited<ReturnType<typeof ask>>;
  await openView((close) => {
    const choose = (id: string, lasting: boolean): void => {
      choice = { id, lasting };
      close();
    };
    return <ModelPicker app={app} current={current} choose={choose} close={close} />;
  });
  return choice;
}

interface ModelPickerProps {
  app: App;
  current: string | undefined;
  choose(id: string, lasting: boolean): void;
  close(): void;
}

function ModelPicker({ app, current, choose, close }: ModelPickerProps): ReactNode {
  const [offered, setOffered] = useState<string[]>([]);
  useEffect(() => {
    for (const provider of PROVIDER_NAMES) {
      // A provider that has no key, or does not answer, has nothing to offer.
      import('../../providers/discover.js')
        .then(({ modelNames }) =>
          modelNames(targetFor(app, settingsOf(app.settings, { provider, name: '' }))),
        )
        .then((names) => setOffered((ids) => [...ids, ...names.map((name) => idOf({ provider, name }))]))
        .catch(() => {});
    }
  }, [app]);

  const usual = idOf(chooseModel(app.settings, '', app.loaded.env));
  const configured = configuredModels(app.settings).flatMap(({ provider, name }) =>
    provider && name ? idOf({ provider, name }) : [],
  );
  const noteOn = (id: string): string =>
    id === current ? 'in use' : (downloadOf(app, id) ?? (id === usual ? 'default' : ''));
  const options: Option<string>[] = [
    ...new Set([...(current ? [current] : []), ...configured, ...offered]),
  ].map((id) => ({ label: id, note: noteOn(id), value: id }));
  return (
    <Picker
      heading={[`  ${style.bold('Model')}   ${style.dim('for every agent, from the next call on')}`]}
      options={[...options, { label: 'Set up another provider…', value: SET_UP }]}
      other={(id) => ({ label: id, note: 'as typed', value: id })}
      actions={[
        ['enter', 'use', (id) => choose(id, false)],
        ['ctrl+s', 'use and save as the default', (id) => choose(id, true)],
      ]}
      back={['close', close]}
    />
  );
}
