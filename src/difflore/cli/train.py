"""`difflore train`"""

import argparse
import json

from difflore.cli import output
from difflore.cli.arguments import add_json
from difflore.training.train import train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="a TOML recipe")
    parser.add_argument("--clones", metavar="DIR", help="the folder that holds the recipe's repositories")
    parser.add_argument("--data", metavar="DIR", help="a mined data set, in place of --clones")
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="where the bundle goes (default: under --work, by the recipe's name)"
    )
    parser.add_argument(
        "--work", metavar="DIR", default="work", help="where mined data and checkpoints go (default: work)"
    )
    parser.add_argument("--device", choices=("cpu", "cuda"), help="where to train (default: a GPU if there is one)")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    with output.progress(every_line=True) as progress:
        folder = train(
            args.recipe,
            args.output,
            data=args.data,
            clones=args.clones,
            work=args.work,
            device=args.device,
            progress=progress,
            warn=output.warning,
        )
    output.print_text(json.dumps({"bundle": str(folder)}) if args.json else str(folder))
