/** What a command looks like from outside: its name, its sentence and its arguments. All of it is data. */

export type ArgumentKind =
  /** The command's target: `HOST#SESSION`, `SESSION` on this machine, or `@ID`. It must be on the wall. */
  | "pane"
  /** The command's target: a tab's name, or `@ID`. */
  | "tab"
  /** `HOST#SESSION` or `SESSION`, on the wall or not. */
  | "session"
  /** A tab, which is made if it is missing. */
  | "destination"
  /** `NAME` or `HOST:NAME`. */
  | "workspace"
  /** A new name for a session, or for a tab. */
  | "name"
  | "tab name"
  | "host"
  | "folder"
  | "number"
  | "port"
  | "choice"
  | "flag"
  /** The words after `--`. One word alone is a line for the shell. */
  | "command"
  /** In a binding, all that follows the command's name, as it stands. */
  | "line"
  /** The command itself checks these. They differ in how they are completed. */
  | "text"
  | "file"
  | "session name"
  | "target"
  | "ssh host"
  | "quic host"
  | "new host"
  | "recorded host";

export interface ArgumentSpec {
  kind: ArgumentKind;
  help: string;
  /** It is written only as `--NAME VALUE`, as any argument can be. A flag always is. */
  named?: true;
  /** The letter of its short form. */
  short?: string;
  /** A viewer asks for it if it is missing. */
  required?: true;
  /** It takes all the words that are left, or if it is named, can be given again. */
  many?: true;
  /** All that a `choice` can be; for another kind, what is offered. */
  choices?: readonly string[];
  fallback?: string;
}

/** Those that go by their place are in that order. */
export type ArgumentSpecs = Readonly<Record<string, ArgumentSpec>>;

type ValueOf<S extends ArgumentSpec> = S extends { choices: readonly (infer Choice)[] } ? Choice
  : S extends { many: true } | { kind: "command" } ? string[]
  : S["kind"] extends "number" | "port" ? number
  : S["kind"] extends "flag" ? boolean
  : string;

/** The checked values of the arguments `S`. */
export type ArgumentsOf<S extends ArgumentSpecs> = {
  [N in keyof S]: ValueOf<S[N]> | (S[N] extends { required: true } ? never : undefined);
};

/** What every command has, the wall's and the command line's alike. */
export interface Described {
  help: string;
  args?: ArgumentSpecs;
}

/**
 * What a command touches. `view` changes only what one viewer sees, so those who may only watch can
 * run it. `viewer` is any other that needs one. `layout` works with no wall open, and so does `query`,
 * which only answers. So does `session`, but it runs in an open wall if there is one.
 */
export type Scope = "view" | "viewer" | "layout" | "query" | "session";

/** What a command acts on. One that adds a pane has a `place`, which an empty wall lacks. */
export type Subject = "pane" | "tab" | "place";

export interface CommandDescription extends Described {
  scope: Scope;
  on?: Subject;
  /** It only moves things about, so a script that names no target gets the tab last used. */
  arranges?: true;
  /** Its default keys after the prefix; as a table, each with its arguments. */
  keys?: readonly string[] | Readonly<Record<string, Invocation["args"]>>;
  /** All that it does is open a popup, for a person. */
  opensPopup?: true;
  /** A terminal has no use for it. */
  isForPages?: true;
  /** For a moment afterwards, the keys of this group work without the prefix. */
  repeats?: "resize" | "tabs";
}

/** By name. */
export type Descriptions = Readonly<Record<string, CommandDescription>>;

/** One use of a command. It can cross a socket. */
export interface Invocation {
  name: string;
  args: Readonly<Record<string, unknown>>;
}
