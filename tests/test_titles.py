import pytest

from difflore.tasks.titles import clean_title, says_nothing


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("fix(parser): handle empty input. (#12)", "Handle empty input"),
        ("WIP: feat: add a cache [skip ci]", "Add a cache"),
        (":bug:  parse_args  drops\ta flag", "parse_args drops a flag"),
        ("iOS builds again", "iOS builds again"),
        ("Wait for it...", "Wait for it..."),
        ("fix:", "fix:"),
        ("", ""),
    ],
)
def test_clean_title(title, expected):
    assert clean_title(title) == expected


@pytest.mark.parametrize(
    "title",
    [
        *("", "...", "wip", "WIP 2", "fix: minor fixes", "Update foo.py", "Update src/app/README.md", "Fix #12"),
        *(
            "address review comments",
            "Apply suggestions from code review",
            "fixup! Add a cache",
            "Add files via upload",
        ),
        *("Merge branch 'main' into cache", "Merge pull request #3 from fork/cache", "Merge main into cache"),
    ],
)
def test_titles_that_say_nothing(title):
    assert says_nothing(title)


@pytest.mark.parametrize(
    "title",
    ["Fix typo", "Add tests", "Update numpy to 2.1", "Merge adjacent ranges", "Delete foo.py", "1.2.0", "修复缓存"],
)
def test_titles_that_say_something(title):
    assert not says_nothing(title)
