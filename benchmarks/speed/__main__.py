"""Time difflore's features on the history of a clone, which is only read. docs/speed.md has the method."""

import argparse
import json
import signal
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from subprocess import CalledProcessError

from .cases import Results
from .features import FEATURES
from .inputs import Inputs, isolate
from .report import render, write_manual

ROUNDS = 11


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("clone", metavar="CLONE", type=Path, help="a whole clone; 4,000 first-parent commits fill every size")
    add("features", metavar="FEATURE", nargs="*", help=f"any of {', '.join(FEATURES)} (default: all)")
    add("--quick", action="store_true", help="tiny sizes and one round, to see that it runs")
    add("--json", metavar="FILE", type=Path, help="save every sample")
    add("--write", action="store_true", help="put the results in docs/speed.md")
    args = parser.parse_intermixed_args()
    if unknown := [name for name in args.features if name not in FEATURES]:
        parser.error(f"no such feature: {', '.join(unknown)}")
    if args.write and (args.quick or args.features):
        parser.error("--write is for a whole run")
    return args


def measure(inputs: Inputs, features: list[str]) -> Results:
    results = Results()
    for name in features:
        try:
            for case in FEATURES[name](inputs):
                print(case.title, file=sys.stderr)
                results.measure(case, 1 if inputs.quick else ROUNDS)
        except Exception as error:  # one broken feature must not cost the others' minutes
            results.failures.append(f"{name}: {cause(error)}")
            print(results.failures[-1], file=sys.stderr)
    return results


def cause(error: Exception) -> str:
    words = error.stderr.decode(errors="replace") if isinstance(error, CalledProcessError) else str(error)
    return " ".join(words.split()) or repr(error)


def main() -> int:
    args = parse()
    for ending in (signal.SIGTERM, signal.SIGHUP):  # unwind as on Ctrl-C, so that no server is left
        signal.signal(ending, signal.default_int_handler)
    clone = args.clone.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        isolate(Path(scratch))
        try:
            inputs = Inputs(clone, Path(scratch), quick=args.quick)
        except (OSError, CalledProcessError) as error:
            sys.exit(f"cannot read {args.clone}: {cause(error)}")
        results = measure(inputs, args.features or list(FEATURES))
    text = render(results, f"{clone.name} at `{inputs.head[:8]}`")
    print(text)
    if args.json:
        args.json.write_text(json.dumps({"head": inputs.head, **asdict(results)}, indent=1), encoding="utf-8")
    if args.write and not results.failures:
        write_manual(text)
    return bool(results.failures)


if __name__ == "__main__":
    sys.exit(main())
