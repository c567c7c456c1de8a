"""Pages that still use a name which the changes removed and which exists nowhere else."""

from collections.abc import Iterable, Iterator

from difflore.tasks.docs.finding import Finding
from difflore.tasks.docs.mentions import mentions
from difflore.tasks.docs.project import Project
from difflore.tasks.docs.removals import Removal, new_name
from difflore.tasks.docs.survivors import absent


def stale_names(removals: Iterable[Removal], project: Project) -> Iterator[Finding]:
    """`removals` come newest first."""
    surest: dict[str, Removal] = {}
    for removal in removals:
        rival = surest.setdefault(removal.name.text, removal)
        if _sureness(removal) > _sureness(rival):
            surest[removal.name.text] = removal
    pages = {text: found for text in surest if (found := project.pages_holding(text))}
    suspects = [surest[text] for text in pages]
    gone = absent([each.name for each in suspects], project, {each.source for each in suspects})
    places = {
        each: [(page, line) for page in pages[each.text] for line in mentions(each, page, project.pages[page])]
        for each in gone
    }
    successors = _successors([name.text for name in gone if places[name]], surest, project)
    for name in gone:
        removal = surest[name.text]
        for page, line in places[name]:
            yield Finding(
                page, line, name.text, "stale", name.kind, removal.source, removal.change, successors[name.text]
            )


def _sureness(removal: Removal) -> tuple[bool, bool]:
    return removal.name.public, removal.name.kind not in ("setting", "parameter")


def _successors(olds: list[str], removals: dict[str, Removal], project: Project) -> dict[str, str | None]:
    """Follow each name through its renames."""
    renamed: dict[str, str | None] = {}
    for name in olds:
        step: str | None = name
        while step in removals and step not in renamed:
            renamed[step] = new_name(removals[step])
            step = renamed[step]
    between = [removals[name].name for name in renamed.values() if name in removals]
    gone = {name.text for name in absent(between, project)}

    def last(old: str) -> str | None:
        seen, name = {old}, renamed[old]
        while name in gone and name not in seen:
            seen.add(name)
            name = renamed[name]
        return None if name in seen else name

    return {old: last(old) for old in olds}
