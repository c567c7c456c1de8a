"""`label --explain`. The library takes a `Change`, which is given here as text alone."""

from collections.abc import Iterator

from ..cases import Case, Job
from ..inputs import CHANGE, SMALL_FILE, Inputs
from ..processes import NUMPY, Call, cli

SETUP = """
from difflore import Change
from difflore.tasks.explain import explain_label
body = " ".join(f"Order {{n}} lost its total when the cart was empty." for n in range({sentences}))
change = Change(title="Fix a crash on an empty cart", body=body)
explain_label(change)
"""


def cases(inputs: Inputs) -> Iterator[Case]:
    def diff(size: int) -> list[Job]:
        return [NUMPY, cli(inputs.staged(size, SMALL_FILE), "label", "--explain", CHANGE)]

    def text(size: int) -> list[Job]:
        return [NUMPY, Call("library", "explain_label(change)", SETUP.format(sentences=size))]

    yield Case("explain a commit", "files of 2 KB", inputs.tenfold(2), diff)
    yield Case("explain a message", "sentences", inputs.tenfold(2), text)
