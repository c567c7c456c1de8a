"""What every run pays before any work."""

from collections.abc import Iterator

from ..cases import Case, Target
from ..inputs import Inputs
from ..processes import NUMPY, PYTHON, Command, cli


def cases(inputs: Inputs) -> Iterator[Case]:
    jobs = [
        NUMPY,
        cli(inputs.scratch, shown="--help", target=Target("`--help`", NUMPY.name, 1.5)),
        cli(inputs.scratch, shown="label --help"),
        Command("`import difflore`", (*PYTHON, "-c", "import difflore")),
    ]
    yield Case("start-up", "process", [1], lambda _: jobs)
