"""`difflore label --explain`: the short form of an explanation."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from difflore.change import Change
from difflore.cli import output
from difflore.tasks.explain import Evidence, Explanation, explain_label
from difflore.tasks.label import Label

_FOR, _AGAINST = 5, 2
_MAX_TEXT = 100
_GIVEN = {"author": "the author's prefix", "correction": "a correction"}


def print_explained(pairs: Iterable[tuple[Label, Change]], model: str | None, *, as_json: bool) -> None:
    for label, change in pairs:
        output.warn_incomplete(label.id, label.incomplete)
        explanation = explain_label(change, model=model)
        if as_json:
            print(json.dumps(asdict(label) | {"explanation": asdict(explanation)}))
        else:
            print_explanation(label, explanation)


def print_explanation(label: Label, explanation: Explanation) -> None:
    output.print_lines(_lines(label, explanation))


def _lines(label: Label, explanation: Explanation) -> Iterator[list[tuple[str, str]]]:
    yield [(output.short_id(label.id), "dim"), (f"  {label.category} ({label.type})  ", "bold"), (label.title, "")]
    if label.source in _GIVEN:
        yield [(f"  from {_GIVEN[label.source]}; the model alone says {explanation.category}", "")]
    chances = sorted(explanation.probabilities.items(), key=lambda each: -each[1])
    yield [("  " + ", ".join(f"{name} {_percent(chance)}" for name, chance in chances), "")]
    helping = [each for each in explanation.evidence if each.weight > 0][:_FOR]
    hindering = [each for each in explanation.evidence if each.weight < 0][:_AGAINST]
    for each in helping + hindering:
        side = ("  for      ", "green") if each.weight > 0 else ("  against  ", "red")
        yield [side, (f"{_percent(each.without):>3} without  ", "dim"), (_describe(each), "")]
    if not explanation.evidence:
        yield [("  no single word, file or line moves the answer", "dim")]
    yield []


def _percent(chance: float) -> str:
    return f"{min(chance, 0.99):.0%}"


def _describe(evidence: Evidence) -> str:
    text = evidence.text if len(evidence.text) <= _MAX_TEXT else f"{evidence.text[:_MAX_TEXT]}..."
    if line := evidence.line:
        return f"line {line.path}:{line.number}  {line.sign} {text}"
    return f"{evidence.kind} {text}"
