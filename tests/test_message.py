import pytest
from commitlint import broken_rules
from conftest import AFTER, BEFORE, Repo

import difflore
from difflore.errors import DiffloreError, UsageError


def draft(repo, *targets, **options):
    (message,) = difflore.message(*targets, repo=repo.path, **options)
    return message


def test_drafts_the_staged_change_in_the_style_of_the_history(staged):
    message = draft(staged, n=3)
    assert (message.id, message.writer, message.incomplete) == ("staged", "built-in", ())
    assert message.subject.startswith(f"{message.type}: ")
    assert "discount" in message.subject
    assert message.candidates[0] == message.subject
    assert 1 < len(set(message.candidates)) == len(message.candidates) <= 3
    assert [broken_rules(subject) for subject in message.candidates] == [[]] * len(message.candidates)


def test_the_first_commit(repo):
    repo.stage(BEFORE)
    assert draft(repo).subject[0].isupper()


def test_a_commit_is_drafted_without_its_own_message_or_later_ones(staged):
    expected = draft(staged, n=3)
    commit = staged.commit("🐛 Teach zebras to fly.\n\nABC-1")
    for _ in range(3):
        staged.commit("DOC: Later words")
    message = draft(staged, commit, n=3)
    assert (message.id, message.candidates, message.type) == (commit, expected.candidates, expected.type)


def test_a_branch_and_its_merge_take_their_style_from_the_base(staged):
    expected = draft(staged).subject
    staged.git("switch", "-qc", "topic")
    for _ in range(3):
        staged.commit("Teach zebras to fly.")
    assert draft(staged, "main...topic").subject == expected
    staged.git("switch", "-q", "main")
    assert draft(staged, staged.merge("topic", "Merge branch 'topic'")).subject == expected


def test_a_patch_outside_any_repository(staged, tmp_path):
    (tmp_path / "change.patch").write_text(staged.git("diff", "--cached") + "\n")
    assert "discount" in draft(Repo(tmp_path), "change.patch").subject


def test_the_branch_gives_the_ticket_of_the_staged_change_only(repo):
    repo.commit("ABC-1: Start the shop", BEFORE)
    repo.git("switch", "-qc", "feature/ABC-42-discounts")
    repo.stage(AFTER)
    assert draft(repo).subject.startswith("ABC-42: ")
    assert "ABC" not in draft(repo, repo.commit("ABC-42: Add discounts")).subject


def test_a_hint_gives_its_words_type_and_scope(staged):
    message = draft(staged, hint="perf(cart)!: Speed up\nseasonal pricing.")
    assert (message.type, message.subject[:13]) == ("perf", "perf(cart)!: ")
    assert "seasonal pricing" in message.subject


def test_a_hint_too_long_for_the_subject_is_whole_in_the_body(staged):
    hint = "Round discounts down to whole cents so that totals always match what the provider charged."
    message = draft(staged, hint=f"fix: {hint}")
    assert (message.subject, message.body.replace("\n", " ")) == ("fix: round discounts down to whole cents", hint)
    hint = "Allow customers with a long history of purchases to get a better price for every single item"
    for target in (difflore.STAGED, staged.git("commit-tree", "-p", "HEAD", "-m", "Nothing", "HEAD^{tree}")):
        message = draft(staged, target, hint=hint)
        assert "customers" not in message.subject
        assert (message.body.replace("\n", " "), broken_rules(message.text)) == (hint, [])


def test_settings_and_options(staged):
    (staged.path / "difflore.toml").write_text('[message]\nstyle = "numpy"\nmax-length = 30\n')
    message = draft(staged, n=4)
    assert all(len(subject) <= 30 and subject.partition(":")[0].isupper() for subject in message.candidates)
    assert ":" not in draft(staged, style="plain").subject


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 11}, {"style": "fancy"}, {"max_length": 5}, {"hint": "x" * 2000}])
def test_wrong_options(staged, options):
    with pytest.raises(UsageError):
        draft(staged, **options)


def test_a_larger_change_has_a_body_unless_it_is_turned_off(staged):
    names = ("invoice", "refund", "coupon", "receipt", "basket")
    staged.stage({f"shop/{n}.py": f"def make_{n}(order):\n" + f"    order.{n}()\n" * 20 for n in names})
    message = draft(staged)
    assert message.body.startswith("- ")
    assert broken_rules(message.text) == []
    assert draft(staged, body=False).body == ""


def test_changes_without_a_diff(repo):
    repo.commit("Start", BEFORE)
    repo.git("switch", "-qc", "topic")
    assert draft(repo, repo.commit("Run CI again")).subject == "Add an empty commit"
    repo.git("switch", "-q", "main")
    tip = repo.commit("Add discounts", AFTER)
    repo.git("switch", "-q", "topic")
    assert draft(repo, repo.merge("main", "Merge branch 'main' into topic")).subject == f"Merge 1 commit from {tip[:8]}"


def test_a_shallow_clone_gets_no_made_up_draft(staged, tmp_path, cli):
    staged.commit("feat: add discounts")
    staged.git("clone", "-q", "--depth=1", staged.path.as_uri(), tmp_path / "shallow")
    result = cli("message", "-C", tmp_path / "shallow", "HEAD")
    assert (result.code, result.out) == (3, "")
    assert "git fetch --unshallow" in result.err


def test_nothing_staged(repo):
    repo.commit("Start", BEFORE)
    with pytest.raises(DiffloreError, match="nothing is staged"):
        draft(repo)


def test_git_settings_change_nothing(staged):
    expected = draft(staged, n=3)
    settings = {"diff.external": "false", "log.showSignature": "true", "color.ui": "always", "diff.noprefix": "true"}
    for name, value in settings.items():
        staged.git("config", name, value)
    assert draft(staged, n=3) == expected


def test_the_real_change_is_found_behind_five_megabytes(repo):
    repo.commit("Start", {"z/cart.py": BEFORE["shop/cart.py"]})
    noise = "".join(f'"package-{number}": "sha512-{number:070}",\n' for number in range(26000))
    repo.stage({"a/package-lock.json": noise, "dist/app.js": noise, "z/cart.py": AFTER["shop/cart.py"]})
    assert 2 * len(noise) > 5_000_000
    assert "discount" in draft(repo).subject


def test_ignored_files_are_not_read(repo):
    repo.commit("Start", BEFORE | {"difflore.toml": 'ignore = ["private/"]'})
    repo.stage({"private/plan.py": "def secret_plan():\n" + "    act()\n" * 80})
    assert draft(repo).subject == "Update ignored files"
    assert draft(repo, repo.commit("Plan")).subject == "Update ignored files"
    repo.stage(AFTER | {"private/other.py": "def secret_plot():\n" + "    act()\n" * 80})
    assert "secret" not in repr(draft(repo, n=5))


def test_the_command_prints_a_message_that_git_takes(staged, cli):
    locale = {"LC_ALL": "C", "LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    result = cli("message", "-C", staged.path, "--hint", "fix: 修复折扣 rounding", env=locale)
    assert (result.code, result.out, result.err) == (0, "fix: 修复折扣 rounding\n", "")


def test_json_keeps_the_order_of_the_arguments(staged, cli):
    first, second = staged.git("rev-parse", "HEAD"), staged.commit("feat: add discounts")
    rows = cli("message", "-C", staged.path, "--json", first, "HEAD", first).json
    assert [row["id"] for row in rows] == [first, second, first]
    assert all(row["subject"] and row["type"] and isinstance(row["body"], str) for row in rows)
