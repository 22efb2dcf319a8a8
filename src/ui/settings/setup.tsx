import { type ReactNode, useEffect, useState } from 'react';
import type { App } from '../../app/app.js';
import { PROVIDER_NAMES, PROVIDERS, type ProviderName, providerWithKey } from '../../config/providers.js';
import type { ModelSettings } from '../../config/schema.js';
import { type ModelPick, settingsOf } from '../../config/switch-model.js';
import { messageOf } from '../../runtime/errors.js';
import { oneLine } from '../../runtime/text.js';
import { type Option, Picker } from '../components/picker.js';
import { useSize } from '../components/view.js';
import { shortPath } from '../text/paths.js';
import { hang } from '../text/rows.js';
import { style } from '../text/style.js';
import { localOffer, type Offer } from './local-offer.js';
import { isReady, keysFile, saveModel, targetFor } from './models.js';
import { Question, Wait } from './questions.js';

type Step = 'provider' | 'address' | 'key' | 'listing' | 'model' | 'testing' | 'failed';

interface Progress {
  step: Step;
  model: ModelSettings & ModelPick;
  /** Absent while the key is one that Armature already has. */
  key?: string;
  names?: string[];
  offer?: Offer;
  problem?: string;
}

interface SetupProps {
  app: App;
  /** A model that lacks only its key, or the user's consent to its download. */
  wanted?: ModelPick | undefined;
  /** Gets the model that was saved, if one was. */
  done(model?: ModelPick): void;
}

const OTHER = 'other';

/** Walks through provider, key and model. Nothing is saved until a test call has worked. */
export function Setup({ app, wanted, done }: SetupProps): ReactNode {
  const { columns } = useSize();
  const [progress, setProgress] = useState<Progress>(
    wanted
      ? { step: wanted.provider === 'local' ? 'listing' : 'key', model: settingsOf(app.settings, wanted) }
      : { step: 'provider', model: { provider: 'openai', name: '' } },
  );
  const { step, model, names = [], offer, problem } = progress;
  const [status, setStatus] = useState('');
  const go = (next: Step, more: Partial<Progress> = {}): void =>
    setProgress({ ...progress, problem: undefined, step: next, ...more });

  useEffect(() => {
    const stop = new AbortController();
    setStatus('');
    advance(app, progress, stop.signal, setStatus).then((next) => {
      if (stop.signal.aborted || !next) return;
      if (next === 'saved') done(progress.model);
      else setProgress(next);
    });
    return () => stop.abort();
  }, [app, progress, done]);

  const server = oneLine(model.base_url ?? PROVIDERS[model.provider].title);
  const heading = (question: string, note = ''): string[] => [
    '',
    `  ${style.bold('Set up a model')}`,
    '',
    ...(problem ? [...hang(`  ${style.bad('✗')} `, oneLine(problem), columns - 2), ''] : []),
    ...hang('  ', question, columns - 2),
    ...(note ? hang('  ', style.dim(note), columns - 2) : []),
  ];
  const restart = (): void => go('provider');
  const hasKey = PROVIDERS[model.provider].keyVariables.length > 0;

  switch (step) {
    case 'provider': {
      const choose = (choice: ProviderName | typeof OTHER): void => {
        const next = choice === OTHER ? undefined : usualServer(app, choice);
        const following = next ? (lacksKey(app, next) ? 'key' : 'listing') : 'address';
        setProgress({ step: following, model: next ?? { provider: 'openai', name: '' } });
      };
      const note = 'You can skip this: blueprints ("armature apply FILE") and /up need no model.';
      return (
        <Picker
          key={step}
          heading={heading('Whose model should Armature use?', note)}
          options={providerOptions(app)}
          actions={[['enter', 'next', choose]]}
          back={['skip', () => done()]}
        />
      );
    }
    case 'address': {
      const submit = (typed: string): void => {
        const base_url = withScheme(typed);
        if (/^https?:\/\/./.test(base_url) && URL.canParse(base_url))
          go('key', { model: { ...model, base_url } });
        else go(step, { problem: 'That is not an address. One looks like http://127.0.0.1:8080/v1.' });
      };
      const rows = heading("What is the server's address?", 'It usually ends in /v1.');
      return <Question key={step} heading={rows} initial={model.base_url} submit={submit} back={restart} />;
    }
    case 'key': {
      const submit = (typed: string): void =>
        typed || isReady(app, { ...model, api_key: '' })
          ? go(model.name ? 'testing' : 'listing', { key: typed })
          : go(step, { problem: `${server} needs a key.` });
      const note = `It is kept in ${shortPath(keysFile(app))}, which only you can read.`;
      const rows = heading(
        `Paste your API key for ${server}${model.base_url ? ', if it has one' : ''}.`,
        note,
      );
      return <Question key={step} heading={rows} masked submit={submit} back={restart} />;
    }
    case 'model':
      return (
        <Picker
          key={step}
          heading={
            offer
              ? heading('Which model should run on this machine?', offer.note)
              : heading(`Which model of ${server}?`)
          }
          options={offer?.options ?? names.map((name) => ({ label: name, value: name }))}
          other={(name) => ({ label: name, note: 'as typed', value: name })}
          actions={[
            ['enter', offer ? 'get it' : 'test it', (name) => go('testing', { model: { ...model, name } })],
          ]}
          back={['back', restart]}
        />
      );
    case 'failed': {
      const options: Option<Step>[] = [
        { label: 'Try again', value: model.name ? 'testing' : 'listing' },
        ...(hasKey ? [{ label: 'Enter another key', value: 'key' } as const] : []),
        ...(model.name ? [{ label: 'Choose another model', value: 'listing' } as const] : []),
        { label: 'Choose another provider', value: 'provider' },
      ];
      return (
        <Picker
          key={step}
          heading={heading('Nothing was saved. What next?')}
          options={options}
          actions={[['enter', 'next', (next) => go(next)]]}
          back={['skip', () => done()]}
        />
      );
    }
    default: {
      const [listing, testing] =
        model.provider === 'local'
          ? ['Looking for models', 'Setting up']
          : [`Asking ${server}`, 'Making a test call to'];
      const work = step === 'testing' ? `${testing} ${oneLine(model.name)}` : listing;
      return (
        <Wait
          heading={heading(`${work}…`, oneLine(status))}
          cancel={() => go('failed', { problem: 'Cancelled.' })}
        />
      );
    }
  }
}

/** Does the work of a step that waits for a server. */
async function advance(
  app: App,
  progress: Progress,
  signal: AbortSignal,
  onStatus: (text: string) => void,
): Promise<Progress | 'saved' | undefined> {
  const { step, model, key } = progress;
  if (step !== 'listing' && step !== 'testing') return undefined;
  try {
    const { modelNames, testModel } = await import('../../providers/discover.js');
    const target = targetFor(app, { ...model, api_key: key ?? model.api_key });
    if (key) target.keySource = 'the key that you entered';
    if (step === 'listing' && model.provider === 'local')
      return {
        ...progress,
        step: 'model',
        offer: await localOffer({ ...target.env, HF_ENDPOINT: target.url }, model.name),
      };
    if (step === 'listing') {
      // Not every compatible server lists its models, and the test call will tell what else is wrong.
      const listing = modelNames(target);
      const names = await (model.provider === 'ollama' ? listing : listing.catch(() => []));
      const problem = names.length === 0 && model.provider === 'ollama' ? NO_LOCAL_MODEL : undefined;
      return { ...progress, step: problem ? 'failed' : 'model', names, problem };
    }
    await testModel(target, signal, onStatus);
    await saveModel(app, model, key);
    return 'saved';
  } catch (error) {
    return { ...progress, step: 'failed', problem: messageOf(error) };
  }
}

const NO_LOCAL_MODEL = 'Ollama has no model yet. Install one with "ollama pull qwen3:8b".';

/** Choosing OpenAI means the company, even when the settings name a compatible server. */
function usualServer(app: App, provider: ProviderName): Progress['model'] {
  const configured = settingsOf(app.settings, { provider, name: '' });
  return provider === 'openai' && configured.base_url ? { provider, name: '' } : configured;
}

function lacksKey(app: App, model: Progress['model']): boolean {
  const usesKey = PROVIDERS[model.provider].keyVariables.length > 0;
  return usesKey && !(isReady(app, model) && targetFor(app, model).api_key);
}

function providerOptions(app: App): Option<ProviderName | typeof OTHER>[] {
  const options = PROVIDER_NAMES.map((provider) => {
    const { title, keyVariables } = PROVIDERS[provider];
    const keyed = lacksKey(app, usualServer(app, provider)) ? 'needs an API key' : 'key found';
    const keyless = provider === 'local' ? 'no key, nothing else to install' : 'on your machine, no key';
    return { label: title, note: keyVariables.length > 0 ? keyed : keyless, value: provider };
  });
  // With no key at hand, it is the one choice that works at once.
  if (!providerWithKey(app.loaded.env))
    options.sort((a, b) => Number(b.value === 'local') - Number(a.value === 'local'));
  return [...options, { label: 'Another server', note: 'any that speaks the OpenAI API', value: OTHER }];
}

/** People copy an address without its scheme. Servers on one's own network seldom have a certificate. */
function withScheme(address: string): string {
  if (address.includes('://')) return address;
  const nearby = /^([^./]+|[\d.]+|[^/]+\.local)(\/|$)|^[^/]+:(?!443\b)\d+/.test(address);
  return `${nearby ? 'http' : 'https'}://${address}`;
}
