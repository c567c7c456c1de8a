"""`difflore evaluate`"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from difflore.cli import output
from difflore.cli.arguments import add_json
from difflore.errors import UsageError
from difflore.training.curves import best_epoch, compare_runs
from difflore.training.evaluate import evaluate

if TYPE_CHECKING:
    from difflore.training.scoring.labels import LabelEvaluation
    from difflore.training.scoring.search import SearchEvaluation
    from difflore.training.scoring.subjects import SubjectEvaluation
    from difflore.training.scoring.titles import TitleEvaluation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sets", nargs="*", metavar="SET", help="a JSON Lines, CSV or TSV file, or a mined data set")
    parser.add_argument("--model", metavar="DIR", help="the bundle to score (default: the shipped one)")
    parser.add_argument("--clones", metavar="DIR", help="the folder that holds the repositories that rows name")
    parser.add_argument("--split", type=str.lower, help="only the rows of this split, such as dev")
    parser.add_argument("--plots", metavar="DIR", help="write confusion, calibration or attention plots here")
    parser.add_argument(
        "--curves", nargs="+", metavar="BUNDLE", help="draw these bundles' learning curves in curves.png, under --plots"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if not (args.sets or args.curves):
        raise UsageError("name a SET to score, or bundles to compare with --curves")
    if args.curves:
        _compare(args)
    with output.progress() as progress:
        results = evaluate(
            *args.sets,
            model=args.model,
            clones=args.clones,
            split=args.split,
            plots=args.plots,
            progress=progress,
            warn=output.warning,
        )
    for result in results:
        if args.json:
            output.print_json(result)
        else:
            _PRINTERS[type(result).__name__](result)


def _compare(args: argparse.Namespace) -> None:
    if args.plots is None:
        raise UsageError("--curves needs --plots, the folder to draw them in")
    curves = compare_runs(*args.curves, output=Path(args.plots, "curves.png"))
    if args.json:
        for name, curve in curves.items():
            output.print_text(json.dumps({"run": name, "kept": best_epoch(curve), "epochs": curve}))
        return
    rows = (
        (name, f"{best_epoch(curve)} of {len(curve)}", f"{min(each['validation loss'] for each in curve):.3f}")
        for name, curve in curves.items()
    )
    output.print_table(("run", "epoch kept", "validation loss"), rows)


def _print_labels(result: "LabelEvaluation") -> None:
    scores = result.scores
    output.print_text(f"{result.set}, by {result.level}: {scores.rows:,} changes; the last columns count predictions\n")
    by_class = zip(result.classes, scores.precision, scores.recall, scores.f1, scores.confusion, strict=True)
    output.print_table(
        ("true", "precision", "recall", "F1", *result.classes),
        (
            (name, *(f"{share:.3f}" if any(counts) else "n/a" for share in shares), *map(str, counts))
            for name, *shares, counts in by_class
        ),
    )
    sure = "" if scores.sure_accuracy is None else f", {scores.sure_accuracy:.1%} of them right"
    output.print_text(
        f"\nmacro F1 {scores.macro_f1:.3f} {_interval(scores.macro_f1_interval)}; "
        f"accuracy {scores.accuracy:.3f} {_interval(scores.accuracy_interval)}\n"
        f"calibration error {scores.calibration_error:.3f}; confidence 0.9 or more on {scores.sure_share:.1%}{sure}\n"
    )


def _interval(ends: list[float]) -> str:
    return f"(95%: {ends[0]:.3f} to {ends[1]:.3f})"


def _print_subjects(result: "SubjectEvaluation") -> None:
    output.print_text(f"{result.set}: {len(result.drafts):,} subjects; overlap with the authors' does not show truth\n")
    output.print_table(("system", "B-Norm"), ((system, f"{score:.2f}") for system, score in result.b_norm.items()))
    output.print_text("")
    output.print_table(
        ("language", "changes", "BLEU-4"),
        ((language, str(result.rows[language]), f"{score:.2f}") for language, score in result.bleu.items()),
    )


def _print_titles(result: "TitleEvaluation") -> None:
    output.print_text(f"{result.set}: {result.rows:,} pull request titles, against the authors'\n")
    output.print_table(("system", "ROUGE-L"), ((system, f"{score:.2f}") for system, score in result.rouge_l.items()))


def _print_search(result: "SearchEvaluation") -> None:
    output.print_text(f"{result.set}: {result.queries:,} queries, each over its repository's whole history\n")
    output.print_table(
        ("system", "MRR@10", "exact commit", "first", "in the top 10"),
        (
            (name, f"{s.mrr:.3f} {_interval(s.mrr_interval)}", f"{s.exact_mrr:.3f}", f"{s.first:.0%}", f"{s.found:.0%}")
            for name, s in result.systems.items()
        ),
    )


_PRINTERS: dict[str, Callable[[Any], None]] = {
    "LabelEvaluation": _print_labels,
    "SearchEvaluation": _print_search,
    "SubjectEvaluation": _print_subjects,
    "TitleEvaluation": _print_titles,
}
