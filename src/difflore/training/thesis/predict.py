"""Running a bundle of the thesis's transformers."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from difflore.change import Change
from difflore.files import StrPath
from difflore.models.bundle import open_bundle
from difflore.models.linear import Floats, softmax
from difflore.training.loop import pick_device
from difflore.training.thesis.inputs import INPUT_VERSION, texts_of
from difflore.training.thesis.network import Network

STACK = "stack.safetensors"


def member_folder(bundle: Path, index: int) -> Path:
    return bundle / f"member{index + 1}"


def predict(model: StrPath, changes: Iterable[Change]) -> Floats:
    """The probability of each category, for each change."""
    bundle = open_bundle(model, "thesis", INPUT_VERSION)
    members = bundle.manifest["settings"]["members"]
    inputs = [[texts_of(change, member["input"]) for member in members] for change in changes]
    outputs = []
    for index, member in enumerate(members):
        network = Network.load(member_folder(bundle.folder, index), pick_device(None))
        tokens = network.tokenise([text for texts in inputs for text in texts[index]], member["length"])
        by_change = [list(islice(tokens, len(texts[index]))) for texts in inputs]
        outputs.append(network.predict(by_change, network.freeze(ids for each in by_change for ids in each)))
    if len(outputs) == 1:
        return softmax(outputs[0])
    dense = load_file(bundle.folder / STACK)
    return softmax(np.hstack(outputs) @ dense["weight"].T + dense["bias"])
