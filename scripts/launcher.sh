#!/bin/sh
# mux: this script, then an archive of Deno and the program, which it unpacks once.
case $0 in /*) mux_self=$0 ;; *) mux_self=$PWD/$0 ;; esac
# Deno cannot start in a folder that has been deleted.
[ "$PWD" -ef . ] || cd "${PWD:-$HOME}" 2>/dev/null || cd 2>/dev/null || cd /
case $XDG_CACHE_HOME in /*) mux_cache=$XDG_CACHE_HOME/mux ;; *) mux_cache=$HOME/.cache/mux ;; esac

# Only a folder of the user's own may supply the program.
unpacked() { [ -O "$mux_cache" ] && [ -x "$mux_cache/@HASH@/deno" ] && [ -f "$mux_cache/@HASH@/main.js" ]; }

unpack() (
  umask 077
  mkdir -p "$mux_cache" 2>/dev/null && [ -O "$mux_cache" ] || exit
  draft=$(mktemp -d "$mux_cache/draft.XXXXXX" 2>/dev/null) || exit
  trap 'rm -rf "$draft"' EXIT
  mkdir "$draft/@HASH@" && tail -c +@OFFSET@ "$mux_self" | tar -xzof - -C "$draft/@HASH@" || exit
  # Renaming is atomic, and fails if another mux got there first.
  if [ -d "$mux_cache/@HASH@" ] && ! unpacked; then rm -rf "$mux_cache/@HASH@"; fi
  mv "$draft/@HASH@" "$mux_cache/" 2>/dev/null
)

unpacked || unpack </dev/null
if ! unpacked; then
  wanted=$mux_cache mux_cache=/tmp/mux-cache-$(id -u)
  unpacked || unpack </dev/null
  if ! unpacked; then
    echo "mux: cannot unpack into $wanted" >&2
    echo "free 100 MB there, or point XDG_CACHE_HOME at a folder that programs can run from" >&2
    exit 1
  fi
fi

# See ARGUMENTS in system/program.ts.
case $* in *"@CR@"*) for mux_word; do set -- "$@" "$mux_word." && shift; done && set -- --padded "$@" ;; esac

# Only a command that can start a session pays for what that inherits: the limit of open files,
# which Deno raises, and the variables that dash has dropped, such as bash's exported functions.
case $* in
  "a new"* | "a restore"* | "a each"* | *\;*) mux_starts=yes ;;
  "a "* | -V | --version | "tmux display "* | "tmux display-m"* | "tmux list-"* | "tmux has"* | "tmux show"* | \
    "tmux select"* | "tmux send"* | "tmux resize"* | "tmux capture"*) mux_starts= ;;
  *) mux_starts=yes ;;
esac
[ -z "$mux_starts" ] || export MUX_SAVED_FILES="$(ulimit -Sn)"
[ -z "$mux_starts" ] || [ -n "$BASH_VERSION" ] ||
  export MUX_SAVED_ODD="$(LC_ALL=C exec sed -zn '/^[A-Za-z_][A-Za-z0-9_]*=/!{s/$/\x01/;l0}' /proc/$$/environ 2>/dev/null)"

# See HIDDEN_VARIABLES there.
MUX_HIDDEN=
for mux_word in @HIDDEN@; do
  eval "export MUX_SAVED_$mux_word=\"\$$mux_word\"" && unset "$mux_word"
  MUX_HIDDEN="$MUX_HIDDEN $mux_word"
done

# Code that is compiled up front is whole in Deno's cache, which takes 10 ms off an attach for 2 MB.
# A script is over before V8's helper threads can repay the 3 ms that waking them takes.
# Deno never replaces what it has cached under other flags, so each set has a cache of its own.
case "$1 $2" in
  "d run" | "d proxy" | "d resume" | "d search") mux_kind=daemon mux_flags= ;;
  "a "* | "tmux "*) mux_kind=script mux_flags=,--no-lazy,--single-threaded ;;
  *) mux_kind=wall mux_flags=,--no-lazy ;;
esac

MUX_HIDDEN=$MUX_HIDDEN \
  MUX_LAUNCHER=$mux_self MUX_SAVED_DENO_DIR=$DENO_DIR MUX_SAVED_DENO_NO_UPDATE_CHECK=$DENO_NO_UPDATE_CHECK \
  DENO_DIR=$mux_cache/@HASH@/cache/$mux_kind DENO_NO_UPDATE_CHECK=1 \
  exec "$mux_cache/@HASH@/deno" run @FLAGS@$mux_flags "$mux_cache/@HASH@/main.js" "$@"
