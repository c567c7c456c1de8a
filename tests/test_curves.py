"""Validation by epoch in the shared loop, and the plot that compares runs."""

import json

import pytest
import torch

from difflore import DiffloreError
from difflore.training import loop
from difflore.training.curves import best_epoch, compare_runs
from difflore.training.recipe import Stage


def overshoot(checkpoint, report):
    """Training pulls one weight toward 2, past the 1 that validation wants."""
    model = torch.nn.ParameterList([torch.zeros(())])
    curve = loop.fit(
        model,
        lambda batch, device: (model[0] - 2) ** 2,
        [[loop.Sample([0], None)] * 3] * 6,
        Stage("authors", 6, 0.11, batch=1, optimizer="adam", schedule="constant"),
        checkpoint=checkpoint,
        seed=0,
        device=torch.device("cpu"),
        report=report,
        validate=lambda: {"validation loss": (model[0].item() - 1) ** 2},
    )
    return model[0].item(), curve


@pytest.mark.parametrize("stop", [2, 9, 14, 18])
def test_the_best_epoch_is_kept_across_an_interruption(tmp_path, monkeypatch, stop):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    weight, curve = overshoot(tmp_path / "whole.pt", print)
    assert (len(curve), best_epoch(curve)) == (6, 3)
    assert (weight - 1) ** 2 == curve[2]["validation loss"]

    def interrupt(line):
        if f": step {stop} of" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        overshoot(tmp_path / "cut.pt", interrupt)
    assert overshoot(tmp_path / "cut.pt", print) == (weight, curve)


def test_runs_are_compared_in_one_plot(tmp_path):
    curve = [{"training loss": 2.0, "validation loss": loss, "validation perplexity": 9.0} for loss in (3.0, 1.0)]
    for name, curves in {"$one^$": {"only": curve}, "two": {"a": curve, "b": curve[:1]}, "none": {}}.items():
        manifest = {"format": 1, "task": "any", "input_version": 1, "settings": {}, "checksums": {"a": ""}}
        manifest["curves"] = curves
        (tmp_path / name).mkdir()
        (tmp_path / name / "bundle.json").write_text(json.dumps(manifest))
    plot = tmp_path / "curves.png"
    assert list(compare_runs(tmp_path / "$one^$", tmp_path / "two", output=plot)) == ["$one^$", "two: a", "two: b"]
    assert plot.read_bytes()[:4] == b"\x89PNG"
    with pytest.raises(DiffloreError, match="none has no learning curves"):
        compare_runs(tmp_path / "none", output=plot)
