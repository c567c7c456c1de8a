#!/bin/sh
# difflore hook, format 2. It drafts a message where there is none, and never stops a commit.
# To remove it: difflore hook uninstall

[ -z "$DIFFLORE_SKIP" ] || exit 0
case "$2" in
"") ;;
template)
    # Only a template of comments leaves room for a draft, and only in an editor: without one, git keeps them.
    [ "$GIT_EDITOR" != : ] || exit 0
    words=$(LC_ALL=C sed -e '/ ------------------------ >8 /,$d' -e '/^Signed-off-by: /d' "$1" | git stripspace -s)
    [ -z "$words" ] || exit 0
    ;;
*) exit 0 ;; # -m, --amend, a merge, a squash, a rebase: there is a message already
esac
git diff --cached --quiet --no-ext-diff --no-textconv --ignore-submodules=none && exit 0

python=@PYTHON@
if [ -x "$python" ]; then
    "$python" -P -m difflore hook run "$@" </dev/null # -P: import nothing from the work tree
elif command -v difflore >/dev/null; then
    difflore hook run "$@" </dev/null
else
    echo "difflore is no longer installed; delete $0 to silence this" >&2
fi
exit 0
