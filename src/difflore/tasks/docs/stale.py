"""Pages that still use a name which the changes removed and which exists nowhere else."""

from collections.abc import Iterable, Iterator

from difflore.tasks.docs.finding import Finding
from difflore.tasks.docs.mentions import mentions
from difflore.tasks.docs.project import Project, vocabulary, words_of
from difflore.tasks.docs.removals import Removal, new_name
from difflore.tasks.docs.survivors import absent


def stale_names(removals: Iterable[Removal], project: Project) -> Iterator[Finding]:
    """`removals` come newest first."""
    surest: dict[str, Removal] = {}
    for removal in removals:
        rival = surest.setdefault(removal.name.text, removal)
        if _sureness(removal) > _sureness(rival):
            surest[removal.name.text] = removal
    pages = _pages_naming(surest, project) if surest else {}
    suspects = [surest[text] for text in pages]
    gone = absent((each.name for each in suspects), project, {each.source for each in suspects})
    for removal in suspects:
        name = removal.name
        if name not in gone:
            continue
        places = [(page, line) for page in pages[name.text] for line in mentions(name, page, project.pages[page])]
        successor = _successor(removal, surest, project) if places else None
        for page, line in places:
            yield Finding(page, line, name.text, "stale", name.kind, removal.source, removal.change, successor)


def _sureness(removal: Removal) -> tuple[bool, bool]:
    return removal.name.public, removal.name.kind not in ("setting", "parameter")


def _pages_naming(names: Iterable[str], project: Project) -> dict[str, list[str]]:
    by_word: dict[bytes, list[str]] = {}
    for name in names:
        by_word.setdefault(max(words_of(name), key=len, default=b""), []).append(name)
    wanted = frozenset(by_word)
    pages: dict[str, list[str]] = {}
    for page, text in project.pages.items():
        for name in (name for word in wanted & vocabulary(text) for name in by_word[word] if name in text):
            pages.setdefault(name, []).append(page)
    return pages


def _successor(removal: Removal, removals: dict[str, Removal], project: Project) -> str | None:
    """Follow a name through each of its renames."""
    seen = {removal.name.text}
    name = new_name(removal)
    while name in removals and name not in seen and absent([removals[name].name], project):
        seen.add(name)
        name = new_name(removals[name])
    return None if name in seen else name
