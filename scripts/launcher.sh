#!/bin/sh
# mux: this script, then an archive of Deno and the program, which it unpacks once.
case $0 in /*) self=$0 ;; *) self=$PWD/$0 ;; esac
# Deno cannot start in a folder that has been deleted.
[ "$PWD" -ef . ] || cd "${PWD:-$HOME}" 2>/dev/null || cd 2>/dev/null || cd /
case $XDG_CACHE_HOME in /*) cache=$XDG_CACHE_HOME/mux ;; *) cache=$HOME/.cache/mux ;; esac

# Only a folder of the user's own may supply the program.
unpacked() { [ -O "$cache" ] && [ -x "$cache/@HASH@/deno" ] && [ -f "$cache/@HASH@/main.js" ]; }

unpack() (
  umask 077
  mkdir -p "$cache" 2>/dev/null && [ -O "$cache" ] || exit
  draft=$(mktemp -d "$cache/draft.XXXXXX" 2>/dev/null) || exit
  trap 'rm -rf "$draft"' EXIT
  mkdir "$draft/@HASH@" && tail -c +@OFFSET@ "$self" | tar -xzof - -C "$draft/@HASH@" || exit
  # Renaming is atomic, and fails if another mux got there first.
  if [ -d "$cache/@HASH@" ] && ! unpacked; then rm -rf "$cache/@HASH@"; fi
  mv "$draft/@HASH@" "$cache/" 2>/dev/null
)

unpacked || unpack </dev/null
if ! unpacked; then
  wanted=$cache cache=/tmp/mux-cache-$(id -u)
  unpacked || unpack </dev/null
  if ! unpacked; then
    echo "mux: cannot unpack into $wanted" >&2
    echo "free 100 MB there, or point XDG_CACHE_HOME at a folder that programs can run from" >&2
    exit 1
  fi
fi

# See ARGUMENTS in system/program.ts.
case $* in *"@CR@"*) for word; do set -- "$@" "$word." && shift; done && set -- --padded "$@" ;; esac

MUX_LAUNCHER=$self MUX_SAVED_DENO_DIR=$DENO_DIR MUX_SAVED_DENO_NO_UPDATE_CHECK=$DENO_NO_UPDATE_CHECK \
  DENO_DIR=$cache/@HASH@/cache DENO_NO_UPDATE_CHECK=1 \
  exec "$cache/@HASH@/deno" run @FLAGS@ "$cache/@HASH@/main.js" "$@"
