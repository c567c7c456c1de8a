"""The GitHub Action and the GitLab snippet, by running their own scripts against the fake forges."""

# ruff: noqa: F401, F811 (fixtures)
import os
import subprocess
import sys

import pytest
import yaml
from conftest import AFTER, BEFORE
from fake_forges import gitlab
from markdown_it import MarkdownIt
from workflow_runner import ACTION, EXAMPLES, GUIDE, hub, script

from difflore.tasks.action import run as running
from difflore.tasks.action.job import Job, Outcome, PullOutcome
from difflore.tasks.action.summary import summary_of

FIX, FEATURE = "fix: guard the cart", "feat: apply discounts"
RENAME = {"shop/price.py": GUIDE["shop/price.py"].replace("total_price", "price_of")}
STALE = "::warning file=README.md,line=3,title=Stale reference::"


def test_a_pull_request_is_labelled_described_and_checked_once(hub):
    pull = hub.propose(FIX, RENAME)
    run = hub.run("pull_request", pull)
    assert (run.code, run.outputs) == (0, {"new-labels": "bug", "stale-docs": "1", "body": "", "version": ""})
    assert pull.labels == ["bug"]
    assert "price.py" in pull.body
    assert run.log[0].startswith(STALE)
    assert "- Added `bug`\n- Wrote the description\n- Stale at `README.md:3`" in run.summary
    writes = len(hub.writes)
    assert hub.run("pull_request", pull).outputs["new-labels"] == ""
    assert len(hub.writes) == writes


@pytest.mark.parametrize("read_only", [True, False])
def test_a_read_only_token_and_a_dry_run_fill_the_summary(hub, read_only):
    pull, hub.read_only = hub.propose(FIX, AFTER), read_only
    run = hub.run("pull_request", pull, dry_run=not read_only)
    assert (run.code, run.outputs["new-labels"], pull.labels, pull.body) == (0, "bug", [], None)
    assert "- Would add `bug`\n- No stale docs" in run.summary
    assert "A description to copy:\n\n```markdown\n" in run.summary
    assert len(hub.writes) == any("may not write" in line for line in run.log) == read_only


def test_nothing_of_the_pull_request_is_run_or_believed(hub, tmp_path):
    hub.labels += ["defect", "approved"]
    hub.repo.commit("chore: name the label", {"difflore.toml": '[labels]\nfix-bugs = "defect"\n'})
    mark = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    files = dict.fromkeys(("difflore/__init__.py", "json.py", "sitecustomize.py"), mark) | {
        "difflore.toml": 'ignore = ["shop"]\n[labels]\nfix-bugs = "approved"\n[docs]\nskip = ["*.md"]\n',
        ".difflore/labels.json": "not JSON",
        ".gitattributes": "*.py -diff\n",
        ".github/pull_request_template.md": "cc @acme/everyone\n",
    }
    pull = hub.propose(f"fix: $(touch {tmp_path}/ran) ${{{{ github.token }}}}", files | RENAME)
    workspace = tmp_path / "workspace"
    hub.repo.git("worktree", "add", "-q", "--detach", workspace, pull.head)
    script(workspace / "bin/git", f"touch {tmp_path}/ran")
    env = {"PYTHONPATH": workspace, "PATH": os.pathsep.join(["bin", str(workspace / "bin"), os.environ["PATH"]])}
    run = hub.run("pull_request_target", pull, env=env)
    assert (run.code, pull.labels, run.outputs["stale-docs"]) == (0, ["defect"], "1")
    assert "everyone" not in pull.body
    assert not (tmp_path / "ran").exists()


def test_no_script_holds_an_expression_or_starts_in_the_workspace():
    scripts = [step for step in ACTION["runs"]["steps"] if "run" in step]
    assert {(step["working-directory"], "${{" in step["run"]) for step in scripts} == {("${{ runner.temp }}", False)}
    assert ["inputs.token" in str(step) for step in scripts] == [False, True]


def test_titles_and_paths_stay_text_in_outputs_log_and_summary(hub):
    title = "fix: <img src=x> [a](b) @author-two\nEOF\nversion=9\n::error::x ##[error]y"
    hub.repo.commit("docs: add a page", {"docs/a,b: ##[error]%0A.md": GUIDE["README.md"]})
    hub.repo.git("tag", "v1.0.0")
    hub.add(state="merged", title=title, merge_commit=hub.repo.commit("fix: round prices (#1)", AFTER))
    pull = hub.propose(title, RENAME)
    run = hub.run("pull_request", pull, tasks="Docs, notes")
    assert (run.code, run.outputs["version"], run.outputs["stale-docs"]) == (0, "v1.0.1", "2")
    assert "\\<img src=x>" in run.outputs["body"]
    assert all(line.startswith(("::warning file=", "::notice file=")) for line in run.log)
    assert any(line.startswith("::warning file=docs/a%2Cb%3A ##[error]%250A.md,line=3,") for line in run.log)
    page = MarkdownIt().render(run.summary)
    assert not any(markup in page for markup in ("<img", 'href="b"', " @author-two"))


def test_a_schedule_takes_the_open_pull_requests_that_changed(hub):
    hub.repo.commit("chore: add a template", {".github/pull_request_template.md": "## Why\n\n- [ ] Tested\n"})
    broken, blank = hub.propose(FIX, AFTER), hub.propose(FIX, AFTER, body="## Why\r\n\r\n- [ ] Tested")
    written = hub.propose(FEATURE, AFTER, body="## Why\n\nCustomers asked.")
    dormant, closed = hub.propose(FIX, AFTER), hub.propose(FIX, AFTER, state="closed")
    hub.dormant.add(dormant.number)
    hub.fail(f"/pulls/{broken.number}$", 410, times=9)
    run = hub.run("schedule", tasks="label describe")
    assert [pull.labels for pull in (blank, written, dormant, closed)] == [["bug"], ["enhancement"], [], []]
    assert ("cart.py" in blank.body, written.body) == (True, "## Why\n\nCustomers asked.")
    assert (run.code, [line.partition(" ")[0] for line in run.log]) == (3, [f"::error::#{broken.number}:"])


def test_sync_labels_replaces_only_the_accounts_own(hub):
    own, persons = hub.propose(FEATURE, AFTER), hub.propose(FEATURE, AFTER, labels=["bug"])
    own.set_label("bug", actor=hub.account)
    hub.run("workflow_dispatch", tasks="label", pr_number="1\n#2", sync_labels="true")
    assert (own.labels, persons.labels) == (["enhancement"], ["bug"])


def test_notes_are_those_of_the_tag_or_the_range(hub):
    hub.repo.git("tag", "v1.0.0")
    hub.repo.git("switch", "-qc", "1.0.x")
    hub.add(state="merged", title="fix: round prices", merge_commit=hub.repo.commit("fix: stuff (#1)", AFTER))
    hub.repo.git("tag", "-am", "Release", "v1.0.1")
    hub.repo.git("switch", "-q", "main")
    outputs = hub.run("push", ref="refs/tags/v1.0.1", tasks="notes").outputs
    assert outputs["version"] == "v1.0.1"
    assert "### Bug fixes\n\n- Round prices by author-one ([#1](" in outputs["body"]
    assert "Start the shop" not in outputs["body"]
    assert hub.run("workflow_dispatch", tasks="notes", range="v1.0.0..1.0.x").outputs == outputs


@pytest.mark.parametrize(
    ("inputs", "code", "said"),
    [
        ({"tasks": "lable"}, 2, "::error::tasks must be any of"),
        ({"dry_run": "yes"}, 2, "::error::dry-run must be true or false"),
        ({"pr_number": "1; id\n::add-mask::x"}, 2, "::error::pr-number must hold numbers"),
        ({"tasks": "notes", "token": "another"}, 3, "::error::cannot fetch"),
        ({}, 0, "::warning::a push event has no pull request"),
    ],
)
def test_a_wrong_set_up_gets_one_line(hub, inputs, code, said):
    run = hub.run("push", **inputs)
    assert (run.code, [line[: len(said)] for line in run.log]) == (code, [said])


def test_a_sweep_has_a_limit_and_stops_at_the_rate_limit(hub, monkeypatch):
    monkeypatch.setattr(running, "MAX_SWEPT", 3)
    pulls = [hub.add(title=FIX) for _ in range(4)]
    hub.rate_limit("/pulls/3$")
    outcome = running.run_job(Job(hub.repo_url, frozenset({"label"}), event="schedule"))
    assert [pull.labels for pull in pulls] == [[], [], [], ["bug"]]
    assert ("only the last 3" in outcome.warnings[0], "rate limit" in outcome.errors[0]) == (True, True)


def test_a_summary_keeps_drafts_fenced_and_within_githubs_limit():
    pulls = [PullOutcome(number, "https://example.com", draft="```\n<b>é\n" * 6_000) for number in range(1, 40)]
    summary = summary_of(Outcome(pulls))
    assert len(summary.encode()) < 2**20
    page = MarkdownIt().render(summary)
    assert "<b>" not in page
    assert page.endswith("<p>The rest is too long for a job summary.</p>\n")


def test_the_gitlab_snippet(repo, gitlab, tmp_path):
    base = repo.commit("feat: start the shop", BEFORE | GUIDE)
    repo.git("tag", "v1.0.0")
    repo.git("switch", "-qc", "topic")
    head = repo.commit(FIX, RENAME | {"difflore.toml": '[labels]\nfix-bugs = "question"\n'})
    pull = gitlab.add(title=FIX)
    script(tmp_path / "bin/difflore", f'exec "{sys.executable}" -I -m difflore "$@"')
    # Git fetches from the folder, while difflore finds the forge by `upstream`.
    repo.git("remote", "add", "origin", repo.path)
    repo.git("remote", "add", "upstream", gitlab.repo_url)
    env = os.environ | {
        "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CI_SERVER_URL": gitlab.origin,
        "CI_DEFAULT_BRANCH": "main",
        "CI_COMMIT_SHA": head,
        "CI_COMMIT_TAG": "v1.0.0",
        "CI_MERGE_REQUEST_PROJECT_URL": gitlab.repo_url,
        "CI_MERGE_REQUEST_IID": str(pull.number),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
        "CI_MERGE_REQUEST_DESCRIPTION": "",
    }
    del env["GITLAB_HOST"]
    jobs = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())
    request, notes = (
        subprocess.run(["bash", "-ec", "\n".join(jobs[name]["script"])], cwd=repo.path, env=env, capture_output=True)
        for name in ("difflore-merge-request", "difflore-notes")
    )
    assert (request.returncode, pull.labels, "cart.py" in pull.body) == (1, ["bug"], True)
    assert b"README.md:3: stale" in request.stdout
    assert (notes.returncode, "Start the shop" in (repo.path / "release-notes.md").read_text()) == (0, True)
