"""One function a feature, which yields its cases."""

from collections.abc import Callable, Iterator

from ..cases import Case
from ..inputs import Inputs
from . import describe, docs, explain, hook, label, learn, message, mine, notes, search, serve, start

FEATURES: dict[str, Callable[[Inputs], Iterator[Case]]] = {
    module.__name__.rpartition(".")[2]: module.cases
    for module in (start, label, explain, message, hook, describe, notes, search, docs, learn, mine, serve)
}
