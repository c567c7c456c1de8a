"""Says what a code change is, offline, in any git repository.

Each command is a function here. Names load on first use, so importing the package costs nothing.
"""

from importlib import import_module

__version__ = "0.1.0"

TYPE_CHECKING = False  # importing `typing` would be a third of the command line's start-up
if TYPE_CHECKING:
    from difflore.change import Change as Change
    from difflore.errors import DiffloreError as DiffloreError
    from difflore.models.llm import LLM as LLM
    from difflore.sources.forges import ForgeError as ForgeError
    from difflore.sources.forges import RateLimitError as RateLimitError
    from difflore.sources.forges import ReadOnlyError as ReadOnlyError
    from difflore.sources.targets import STAGED as STAGED
    from difflore.sources.targets import Records as Records
    from difflore.tasks.apply.descriptions import AppliedDescription as AppliedDescription
    from difflore.tasks.apply.descriptions import apply_description as apply_description
    from difflore.tasks.apply.labels import AppliedLabel as AppliedLabel
    from difflore.tasks.apply.labels import apply_label as apply_label
    from difflore.tasks.describe import Description as Description
    from difflore.tasks.describe import describe as describe
    from difflore.tasks.docs.check import docs as docs
    from difflore.tasks.docs.finding import Finding as Finding
    from difflore.tasks.hook import install_hook as install_hook
    from difflore.tasks.hook import uninstall_hook as uninstall_hook
    from difflore.tasks.label import Label as Label
    from difflore.tasks.label import label as label
    from difflore.tasks.learn.judge import LabelScore as LabelScore
    from difflore.tasks.learn.run import Learned as Learned
    from difflore.tasks.learn.run import learn as learn
    from difflore.tasks.message import Message as Message
    from difflore.tasks.message import message as message
    from difflore.tasks.notes.publish import prepend_notes as prepend_notes
    from difflore.tasks.notes.publish import render_notes as render_notes
    from difflore.tasks.notes.release import Release as Release
    from difflore.tasks.notes.run import bumped_version as bumped_version
    from difflore.tasks.notes.run import notes as notes
    from difflore.tasks.search import Hit as Hit
    from difflore.tasks.search import search as search
    from difflore.training.evaluate import evaluate as evaluate
    from difflore.training.mine import list_ghtorrent as list_ghtorrent
    from difflore.training.mine import mine as mine
    from difflore.training.train import train as train
    from difflore.web.server import serve as serve

_HOMES = {
    "AppliedDescription": "tasks.apply.descriptions",
    "AppliedLabel": "tasks.apply.labels",
    "Change": "change",
    "Description": "tasks.describe",
    "DiffloreError": "errors",
    "Finding": "tasks.docs.finding",
    "ForgeError": "sources.forges",
    "Hit": "tasks.search",
    "LLM": "models.llm",
    "Label": "tasks.label",
    "LabelScore": "tasks.learn.judge",
    "Learned": "tasks.learn.run",
    "Message": "tasks.message",
    "RateLimitError": "sources.forges",
    "ReadOnlyError": "sources.forges",
    "Records": "sources.targets",
    "Release": "tasks.notes.release",
    "STAGED": "sources.targets",
    "apply_description": "tasks.apply.descriptions",
    "apply_label": "tasks.apply.labels",
    "bumped_version": "tasks.notes.run",
    "describe": "tasks.describe",
    "docs": "tasks.docs.check",
    "evaluate": "training.evaluate",
    "install_hook": "tasks.hook",
    "label": "tasks.label",
    "learn": "tasks.learn.run",
    "list_ghtorrent": "training.mine",
    "message": "tasks.message",
    "mine": "training.mine",
    "notes": "tasks.notes.run",
    "prepend_notes": "tasks.notes.publish",
    "render_notes": "tasks.notes.publish",
    "search": "tasks.search",
    "serve": "web.server",
    "train": "training.train",
    "uninstall_hook": "tasks.hook",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'difflore' has no attribute '{name}'")
    return getattr(import_module(f"difflore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
