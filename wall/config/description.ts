/** What a command looks like from outside: its name, its sentence and its arguments. All of it is data. */

export type ArgumentKind =
  /** `HOST#SESSION`, or `SESSION` on this machine; it must be on the wall. */
  | "pane"
  /** The same, on the wall or not. */
  | "session"
  | "host"
  | "tab"
  | "tabs"
  /** A new name for a session, or for a tab. */
  | "name"
  | "tab name"
  | "folder"
  | "number"
  | "port"
  | "choice"
  | "flag"
  /** The words after `--`. One word alone is a line for the shell. */
  | "command";

export interface ArgumentSpec {
  kind: ArgumentKind;
  help: string;
  /** It is written `--NAME VALUE`, not by its place. A flag always is. */
  named?: true;
  /** A viewer asks for it if it is missing. */
  required?: true;
  choices?: readonly string[];
}

export type ArgumentSpecs = Readonly<Record<string, ArgumentSpec>>;

type ValueOf<S extends ArgumentSpec> = S extends { choices: readonly (infer Choice)[] } ? Choice
  : { flag: boolean; number: number; port: number; tabs: string[]; command: string[] } extends
    infer Special ? S["kind"] extends keyof Special ? Special[S["kind"]] : string
  : never;

/** The checked values of the arguments `S`. */
export type ArgumentsOf<S extends ArgumentSpecs> = {
  [N in keyof S]: ValueOf<S[N]> | (S[N] extends { required: true } ? never : undefined);
};

export interface CommandDescription {
  help: string;
  args?: ArgumentSpecs;
  /** Its default keys after the prefix; as a table, each with its arguments. */
  keys?: readonly string[] | Readonly<Record<string, Invocation["args"]>>;
  /** For a moment afterwards, the keys of this group work without the prefix. */
  repeats?: "resize" | "tabs";
  /**
   * What it touches. `view` changes only what one viewer sees, so those who may only watch can run
   * it. `layout` works with no wall open, and so does `query`, which only answers. The rest need a viewer.
   */
  scope?: "view" | "layout" | "query";
}

/** By name. */
export type Descriptions = Readonly<Record<string, CommandDescription>>;

/** One use of a command. It can cross a socket. */
export interface Invocation {
  name: string;
  args: Readonly<Record<string, unknown>>;
}
