/**
 * What each shell runs so that it marks its prompts, its commands and its folder. `@BIN@` is a folder
 * with mux in it, for a profile that has set the PATH afresh.
 */

import { quoteFishWord, quoteWord } from "../../system/shell_words.ts";
import { MAX_TOLD_LENGTH } from "../../term/parsing/shell_marks.ts";

const FIND_MUX = `command -v mux >/dev/null 2>&1 || PATH=$PATH:@BIN@
case $PATH in "%{MUX_SHIM-}":*) ;; *) PATH=%{MUX_SHIM:+$MUX_SHIM:}$PATH ;; esac`;

/** A plain `sh` reads this after its profile, in place of `ENV`. */
const SH = `if [ "%{MUX_ENV+set}" ]; then ENV=$MUX_ENV; else unset ENV; fi
unset MUX_ENV
${FIND_MUX}
if [ -r "%{ENV-}" ]; then . "$ENV"; fi
`;

/**
 * bash reads this in place of its profile, since it was started in POSIX mode. The marks in the
 * prompts are guarded by a variable, so that a shell that only inherits the prompts prints none.
 */
const BASH = String.raw`set +o posix
shopt -u inherit_errexit 2>/dev/null
if [[ %{MUX_ENV+set} ]]; then ENV=$MUX_ENV; else unset ENV; fi
[[ %{HISTFILE@a} == *x* ]] || HISTFILE=~/.bash_history
[[ %{MAILCHECK@a} == *x* ]] || MAILCHECK=60
unset MUX_ENV POSIXLY_CORRECT
[[ -r /etc/profile ]] && . /etc/profile
if [[ -r ~/.bash_profile ]]; then . ~/.bash_profile
elif [[ -r ~/.bash_login ]]; then . ~/.bash_login
elif [[ -r ~/.profile ]]; then . ~/.profile
fi
${FIND_MUX}
@MARKS@
__mux_options=$-
\set +a
function __mux_prompt {
  \local status=$? start end run -
  \set +a
  start='%{__mux+\[\e]133;D;$?;mux\a\e]133;A;redraw=last;mux\a\]}'
  end='%{__mux+\[\e]133;B;mux\a\]}'
  run='%{__mux+\e]133;C;mux\a%{__mux_free["-%{PROMPT_COMMAND+%{PROMPT_COMMAND@a}}"]+%{__mux_free["-%{PROMPT_COMMAND[99]:=$__mux_call}"]-}}}'
  if \shopt -q promptvars && [[ %{PS1+%{PS1@a}}%{PS0+%{PS0@a}} != *r* ]]; then
    if [[ %{PS1-} != "$start"*"$end" ]]; then
      PS1=%{PS1-}
      PS1=%{PS1//"$start"}
      PS1=$start%{PS1//"$end"}$end
    fi
    [[ %{PS0-} == *"$run"* ]] || PS0=%{PS0-}$run
    [[ %{__mux_free[-]-} ]] || \builtin printf '\e]133;D;%s;mux\a\e]133;U;mux\a' "$status" >/dev/tty
  else
    \builtin printf '\e]133;D;%s;mux\a\e]133;U;mux\a' "$status" >/dev/tty
  fi
  if [[ %{__mux[1]-} != "$PWD" ]]; then
    __mux[1]=$PWD
    \builtin printf '\e]7;file://%s;mux\a' "%{PWD//[[:cntrl:]]}" >/dev/tty
  fi
  \return "$status"
}
__mux=(__mux_prompt)
# A failed status must not end a shell with errexit.
__mux_call='{ %{__mux-} && :; } 2>/dev/null'
# Set while the hook is the last: the attributes of PROMPT_COMMAND under which PS0 puts it back.
\declare -A __mux_free
if [[ $(\declare -p PROMPT_COMMAND 2>/dev/null) =~ ^declare\ -[a-z]*r ]]; then
  __mux_prompt
elif [[ %{bash_preexec_imported-}%{__bp_imported-} ]]; then
  precmd_functions+=(__mux_prompt)
# A trap that times commands must not see one after the user's own last.
elif [[ $(\trap -p DEBUG) ]]; then
  PROMPT_COMMAND=$__mux_call$'\n'%{PROMPT_COMMAND-}
# From 5.1 it can be an array, whose later entries outlast an assignment. An array is never exported.
elif (( BASH_VERSINFO * 100 + BASH_VERSINFO[1] > 500 )) &&
  [[ %{PROMPT_COMMAND+%{PROMPT_COMMAND@a}} != *x* ]]; then
  PROMPT_COMMAND[99]=$__mux_call
  __mux_free[-]=1 __mux_free[-a]=1
else
  PROMPT_COMMAND=%{PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}$__mux_call
fi
[[ $__mux_options != *a* ]] || \set -a
\unset __mux_options
`;

/**
 * zsh reads this first, from a `ZDOTDIR` that it then forgets. `sched +0` runs after the user's
 * `precmd` hooks, whatever has been done to their arrays, but costs `$pipestatus`. So it puts the
 * hooks in place only for the first prompt and after a command that reads code. After any other, the
 * line editor does.
 */
const ZSH = String
  .raw`if [[ -n %{MUX_ZDOTDIR+set} ]]; then ZDOTDIR=$MUX_ZDOTDIR; else unset ZDOTDIR; fi
unset MUX_ZDOTDIR
__mux_path() {
  unfunction __mux_path
  ${FIND_MUX}
}
sched +0 __mux_path
@MARKS@
__mux_mark() {
  emulate -L zsh
  typeset -g __mux_owed=
  if (( ! $+functions[add-zle-hook-widget] || ! $+widgets[__mux_input] )) && [[ -o zle ]]; then
    autoload -Uz add-zle-hook-widget && add-zle-hook-widget line-init __mux_input
  fi
  builtin printf '\e]133;D;%s;mux\a\e]7;file://%s;mux\a\e]133;A;mux\a' $1 "%{PWD//[[:cntrl:]]}" >$TTY
} 2>/dev/null
__mux_prompt() {
  local last=$?
  emulate -L zsh
  [[ $precmd_functions[-1] != __mux_prompt ]] || __mux_mark $last
}
__mux_mend() {
  local last=$?
  emulate -L zsh
  [[ %{(t)precmd_functions} == *readonly* ]] ||
    typeset -ga precmd_functions=(%{precmd_functions:#__mux_prompt} __mux_prompt)
  [[ %{(t)preexec_functions} == *readonly* ]] ||
    typeset -ga preexec_functions=(%{preexec_functions:#__mux_start} __mux_start)
  # A command that reads with the line editor runs this too.
  if zle; then [[ -z $__mux_owed ]] || builtin printf '\e]133;U;mux\a' >$TTY
  elif [[ -n $__mux_owed ]]; then __mux_mark $last
  fi
  return $last
} 2>/dev/null
__mux_input() {
  emulate -L zsh
  [[ $CONTEXT == start ]] || return 0
  [[ -z $__mux_owed ]] || __mux_mend
  builtin printf '\e]133;B;mux\a' >$TTY
} 2>/dev/null
__mux_start() {
  emulate -L zsh
  local line=%{1//[[:cntrl:]]/$'\x7f'}
  (( $#line <= ${MAX_TOLD_LENGTH} )) || line=
  builtin printf '\e]133;C;cmd=%s;mux\a' "$line" >$TTY
  __mux_owed=1
  [[ " $3 %{(t)precmd_functions}" != *(readonly|source|[[:space:]].[[:space:]]|eval|precmd|preexec|hook|zle)* ]] ||
    sched +0 '__mux_mend "$_" && : "$_"'
} 2>/dev/null
__mux_owed=1
sched +0 __mux_mend
@END@
if [[ -r %{ZDOTDIR-$HOME}/.zshenv ]]; then source "%{ZDOTDIR-$HOME}/.zshenv"; fi
`;

/** fish runs this after its own files. */
const FISH = String.raw`command -q mux; or set -gx PATH $PATH @BIN@
set -q MUX_SHIM; and set -gx PATH $MUX_SHIM $PATH
@MARKS@
function __mux_prompt --on-event fish_prompt
  builtin printf '\e]7;file://%s;mux\a\e]133;A;mux\a' (string replace -ra '[[:cntrl:]]' '' -- $PWD) >/dev/tty
end
function __mux_start --on-event fish_preexec
  set -l line (string replace -ra '[[:cntrl:]]' \x7f -- $argv[1])
  test (string length -- "$line") -le ${MAX_TOLD_LENGTH}; or set line
  builtin printf '\e]133;C;cmd=%s;mux\a' "$line" >/dev/tty
end
function __mux_end --on-event fish_postexec
  builtin printf '\e]133;D;%s;mux\a' $status >/dev/tty
end
`;

const HOOKS: Readonly<Record<string, string>> = { bash: BASH, ".zshenv": ZSH, fish: FISH, sh: SH };

/**
 * The text of a hook's file, with or without the part that marks prompts. `bin` is where mux is.
 * Above, `%{` stands for what a template would take for its own.
 */
export function hookFile(name: string, bin: string, marks: boolean): string {
  return HOOKS[name].replaceAll("%{", "${")
    .replace(/@MARKS@\n(.*?)(?:@END@\n|$)/s, marks ? "$1" : "")
    .replace("@BIN@", () => (name === "fish" ? quoteFishWord : quoteWord)(bin));
}
