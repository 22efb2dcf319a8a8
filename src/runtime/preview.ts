/** `external` is left to a server, so its effect is unknown. `destructive` can lose data, so a person is asked in every mode. */
export type Risk = 'read' | 'write' | 'execute' | 'external' | 'destructive';

export interface Detail {
  kind: 'diff' | 'command' | 'code';
  text: string;
}

/** A command's words. `null` is one that is known only as it runs, such as a variable. */
export type Words = readonly (string | null)[];

export interface Launched {
  /** The place in `commands` of the one that starts it. */
  by: number;
  words: Words;
}

/** What a call would do: read by the policy, and by the person who approves it. */
export interface Preview {
  /** One line. */
  title: string;
  risk: Risk;
  /** A person is asked in every mode, whatever the allow rules say. */
  requiresApproval?: boolean;
  /** The tool that does the work, where the one that was called only passes the call on. Rules apply to both. */
  tool?: string;
  /** The effect in words, shown above the detail. */
  summary?: string[];
  detail?: Detail;
  /** The files that it touches, relative to the project. */
  paths?: string[];
  /** The words of each command that it runs. */
  commands?: string[][];
  /** What those commands come to: the one behind `sudo` or inside `bash -c`, and any whose words are not fixed. */
  launched?: Launched[];
  /** It does more than `commands` shows, such as a redirection, so no rule for a command can allow it. */
  opaque?: boolean;
  /** It goes beyond what its tool usually does, so a rule allows it only by naming its commands. */
  explicit?: boolean;
  /** It is about working out the call's own preview, which comes next. No rule allows it. */
  preliminary?: boolean;
}
