"""The verbs with which authors say what a change does, and their plain forms."""

_VERBS = """
accept account adapt add address adjust adopt align allow annotate append apply assert assign attach automate avoid
backport block bring build bump cache call cancel capture catch centralize change check clarify clean cleanup clear
close collect combine compile complete compute configure consider consolidate convert copy correct cover create cut
declare decode decouple default defer define delay delete deprecate derive describe detect disable disallow display
document downgrade drop eliminate embed emit enable encode enforce enhance ensure escape exclude execute expand
explain export expose extend extract factor fail fall fetch filter finish fix flush follow forbid force format forward
generalize generate get give guard handle harden hide honor honour ignore implement import improve include increase
infer initialize inject inline install integrate introduce invoke isolate keep let limit link load lock log loosen
lower make map mark match mention merge migrate modernize modify move normalize omit optimise optimize override parse
pass patch perform permit pin polish populate port prefer prepare preserve prevent print promote propagate protect
provide publish put raise read record reduce refactor refine reformat refresh regenerate register reimplement reject
relax release rely remove rename render reorder reorganize replace report require reset resolve respect restore
restrict restructure retain retry return reuse revert revise rework rewrite run save send separate serialize set share
shorten show silence simplify skip solve sort specify speed split stabilize standardize start stop store streamline
strip support suppress swap switch sync take teach test throw tidy tighten track treat trigger trim turn tweak unify
unpin update upgrade use validate verify wait warn widen wire wrap write
"""
VERBS = frozenset(_VERBS.split())
_IRREGULAR = {"made": "make", "rewrote": "rewrite", "wrote": "write", "kept": "keep", "brought": "bring"}


def plain_verb(word: str) -> str | None:
    """Return "add" for "Adds", "added" or "adding"; None for a word that is no known verb."""
    word = word.lower()
    forms = [word, _IRREGULAR.get(word, "")]
    for ending in ("s", "es", "ed", "ing"):
        if word.endswith(ending):
            root = word.removesuffix(ending)
            forms += [root, f"{root}e", f"{root[:-1]}y" * root.endswith("i"), root[:-1] * (root[-2:] == root[-1:] * 2)]
    return next((form for form in forms if form in VERBS), None)
