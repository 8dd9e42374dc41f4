#!/bin/sh
# Claude Code runs every command through this file, so it must work even when sift does not.
# It sets no variable, since one that the user exports would change for the command too.
case $1 in
*' && pwd -P >| '*) ;;
*) exec /bin/sh -c "$1" ;; # A hook or an MCP server.
esac
case $1:${CLAUDE_CODE_SHELL:-$SHELL} in
'source '*/snapshot-zsh-*zsh | 'source '*/snapshot-bash-*bash) set -- "$1" "${CLAUDE_CODE_SHELL:-$SHELL}" -c ;;
'source '*/snapshot-zsh-*) set -- "$1" zsh -c ;;
'source '*/snapshot-bash-*) set -- "$1" bash -c ;;
*zsh | *bash) set -- "$1" "${CLAUDE_CODE_SHELL:-$SHELL}" -lc ;;
*) set -- "$1" bash -lc ;;
esac
if [ "$(__SIFT__ hook claude-shell "$1" 2>/dev/null </dev/null)" = yes ]; then
    exec __SIFT__ hook claude-shell "$@"
fi
exec "$2" "$3" "$1"
