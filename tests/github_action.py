"""The example workflows under actionlint, and the Action's install. Plain `pytest` does not collect this file.

It needs `actionlint` on the PATH, and a package index.
"""

# ruff: noqa: F401, F811 (fixtures)
import subprocess

import pytest
from conftest import AFTER
from workflow_runner import EXAMPLES, ROOT, hub

WORKFLOWS = sorted(path.name for path in EXAMPLES.glob("*.yml") if "gitlab" not in path.name)


def lint(repo, workflow):
    """Actionlint knows the inputs and outputs only of a local action, so the workflow is pointed at one."""
    local = workflow.replace("OWNER/difflore@main", "./difflore")
    assert local != workflow
    files = {".github/workflows/as-is.yml": workflow, ".github/workflows/local.yml": local}
    repo.stage(files | {"difflore/action.yml": (ROOT / "action.yml").read_text()})
    done = subprocess.run(["actionlint"], cwd=repo.path, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("name", WORKFLOWS)
def test_the_examples_pass(repo, name):
    assert lint(repo, (EXAMPLES / name).read_text()) == (0, "")


@pytest.mark.parametrize(("right", "wrong"), [("tasks", "chores"), ("body", "text")])
def test_a_name_that_the_action_lacks_would_not(repo, right, wrong):
    code, said = lint(repo, (EXAMPLES / "release.yml").read_text().replace(right, wrong))
    assert (code, f'"{wrong}" is not defined' in said) == (1, True)


def test_the_action_installs_itself_and_runs(hub):
    pull = hub.propose("Add a function that applies a discount", AFTER)
    run = hub.run("pull_request", pull, install=True, tasks="label describe docs notes")
    assert (run.code, run.outputs["version"]) == (0, "0.1.0")
    assert "Category: new-features" in run.summary
    assert "`shop/cart.py`" in pull.body
