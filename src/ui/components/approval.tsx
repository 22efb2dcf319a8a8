import { type ReactNode, useMemo, useState } from 'react';
import { messageOf } from '../../runtime/errors.js';
import type { Answer, Approval } from '../../runtime/events.js';
import type { Json } from '../../runtime/model.js';
import { describeRule, type Rule, rulesAllowing } from '../../runtime/policy.js';
import type { Risk } from '../../runtime/preview.js';
import { plainText, visibleText } from '../../runtime/text.js';
import { previewDocument } from '../review/preview.js';
import { rule, wrap } from '../text/rows.js';
import { keyHints, style } from '../text/style.js';
import { Pager } from './pager.js';
import { TextInput } from './text-input.js';
import { Row, Rows, useKeys, useSize } from './view.js';

interface ApprovalProps {
  approval: Approval;
  /** How many more wait behind it. */
  others: number;
  /** False while keys may still be meant for the message that was being typed. */
  armed: boolean;
  hasDraft: boolean;
  answer(answer: Answer): void;
  /** Rejects when the arguments are refused. */
  edit(args: Json): Promise<void>;
  saveRules(rules: Rule[]): Promise<void>;
}

type Step = 'choose' | 'session' | 'always' | 'edit' | 'reject';

const RISKS: Record<Risk, string> = {
  read: 'only reads',
  write: 'changes files',
  execute: 'runs on this machine',
  external: 'the server decides what it does',
  destructive: style.bold(style.bad('can lose data')),
};
const BACK = ['esc', 'back'] as const;
const ERROR_ROWS = 4;

/** Who asks for what and at what risk, the exact effect, and the choices. */
export function ApprovalModal(props: ApprovalProps): ReactNode {
  const { approval, answer, edit, saveRules } = props;
  const { preview } = approval;
  const { columns, rows } = useSize();
  const [step, setStep] = useState<Step>('choose');
  const [error, setError] = useState('');
  const document = useMemo(() => previewDocument(shownOf(approval)), [approval]);
  const rules = approval.repeat ? [] : rulesAllowing(approval.tool, preview);
  const attempt = (action: () => Promise<void>): void => {
    action().catch((failure) => setError(plainText(messageOf(failure))));
  };

  const choose = (letter: string): boolean => {
    const steps: Record<string, Step> = {
      n: 'reject',
      e: 'edit',
      ...(rules.length > 0 && { s: 'session', a: 'always' }),
    };
    const next = letter.length === 1 ? steps[letter] : undefined;
    if (letter === 'y') answer({ decision: 'allow' });
    else if (next) setStep(next);
    return letter === 'y' || next !== undefined;
  };
  const allowByRule = async (): Promise<void> => {
    if (step === 'always') await saveRules(rules);
    answer({ decision: 'allow', rules });
  };
  useKeys(({ name, text }) => {
    if (step === 'choose') return name === 'text' && choose(text.toLowerCase());
    const byRule = step === 'session' || step === 'always';
    if (name === 'enter' && byRule) attempt(allowByRule);
    else if (name === 'escape' || (byRule && text)) {
      setStep('choose');
      setError('');
      // More letters mean that this was the start of a sentence, which must not end in Enter here.
      return name === 'escape';
    } else if (!byRule) return false;
    return true;
  });

  const heading = headingRows(props, columns - 2);
  const problem = error ? wrap(style.bad(error), columns - 2).slice(0, ERROR_ROWS) : [];
  const footer = [...problem, ...footerFor(step, rules, props).flatMap((row) => wrap(row, columns - 2))];
  const room = rows - 1 - heading.length - footer.length;
  return (
    <>
      <Row
        text={rule(
          columns,
          style.caution('?') + style.bold(' Approval'),
          props.others > 0 ? `${props.others} more waiting` : '',
        )}
      />
      <Rows indent={1} rows={heading} />
      {step === 'edit' ? (
        <>
          <Row text={rule(columns, 'Arguments, as JSON')} />
          <TextInput
            initial={editable(approval.args)}
            height={Math.max(1, room - 2)}
            submit={(text) => attempt(async () => edit(JSON.parse(text) as Json))}
          />
          <Row text={rule(columns)} />
        </>
      ) : (
        <Pager document={document} height={room - (step === 'reject' ? 1 : 0)} active={step === 'choose'} />
      )}
      <Rows indent={1} rows={footer} />
      {step === 'reject' && (
        <TextInput
          height={1}
          submit={(text) => answer({ decision: 'reject', ...(text.trim() && { reason: text.trim() }) })}
        />
      )}
    </>
  );
}

/** A call that describes nothing of itself shows its arguments. */
function shownOf({ preview, args }: Approval): Approval['preview'] {
  if (preview.detail || preview.summary?.length) return preview;
  return { ...preview, detail: { kind: 'code', text: JSON.stringify(args, null, 2) } };
}

/** JSON leaves some control and direction characters bare; as escapes they show, and mean the same. */
function editable(args: Json): string {
  return JSON.stringify(args, null, 2).replace(/[^\n -~]/g, (character) =>
    visibleText(character) === character
      ? character
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function headingRows(
  { approval: { agent, tool, preview, reason, repeat } }: ApprovalProps,
  width: number,
): string[] {
  const why = repeat
    ? style.bad(reason)
    : reason.startsWith('the rule') && style.dim(visibleText(`asked by ${reason}`));
  const facts = [style.dim(visibleText(`${agent} asks to use ${tool}`)), RISKS[preview.risk], why];
  return [
    ...wrap(style.bold(visibleText(preview.title)), width),
    ...wrap(facts.filter(Boolean).join(style.dim(' · ')), width),
  ];
}

function footerFor(step: Step, rules: Rule[], { armed, hasDraft }: ApprovalProps): string[] {
  const listed = rules.map((each) => `  ${style.accent(visibleText(describeRule(each)))}`);
  switch (step) {
    case 'session':
      return [
        'Allow this, and for the rest of the session:',
        ...listed,
        keyHints([['enter', 'allow'], BACK]),
      ];
    case 'always':
      return [
        'Allow this, and save in your settings:',
        ...listed,
        keyHints([['enter', 'save and allow'], BACK]),
      ];
    case 'edit':
      return [keyHints([['enter', 'preview again'], ['ctrl+j', 'new line'], BACK])];
    case 'reject':
      return [`What should it do instead? (optional)   ${keyHints([['enter', 'reject'], BACK])}`];
    case 'choose': {
      if (!armed && hasDraft)
        return [style.dim('Your typing goes to your draft. Pause to answer, or press esc to see it.')];
      const byRule = rules.length > 0 ? ['s for the session', 'a always'] : [];
      const row = ['y allow', ...byRule, 'e edit', 'n reject', 'esc later']
        .map((choice) =>
          armed ? choice.replace(/^\S+/, (key) => style.bold(style.accent(key))) : style.dim(choice),
        )
        .join('   ');
      return [row];
    }
  }
}
