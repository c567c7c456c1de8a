#!/bin/sh
# difflore hook, format 1. It drafts a message where there is none, and never stops a commit.
# To remove it: difflore hook uninstall

[ -z "$DIFFLORE_SKIP" ] || exit 0
case "$2" in
"") ;;
template)
    # Only a template of comments leaves room for a draft.
    words=$(sed -e '/ ------------------------ >8 /,$d' -e '/^Signed-off-by: /d' "$1" | git stripspace --strip-comments)
    [ -z "$words" ] || exit 0
    ;;
*) exit 0 ;; # -m, --amend, a merge, a squash, a rebase: there is a message already
esac
git diff-index --cached --quiet --ignore-submodules=none HEAD -- 2>/dev/null && exit 0

python=@PYTHON@
if [ -x "$python" ]; then
    "$python" -P -m difflore hook run "$@" </dev/null # -P: import nothing from the work tree
elif command -v difflore >/dev/null; then
    difflore hook run "$@" </dev/null
else
    echo "difflore is no longer installed; delete $0 to silence this" >&2
fi
exit 0
