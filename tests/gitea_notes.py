"""`notes --forge` against a real Gitea server. Plain `pytest` does not collect this file; see gitea_server.py."""

# ruff: noqa: F401 (fixtures)
from gitea_server import environment, server

import difflore


def test_every_way_of_merging_gives_one_entry(server):  # noqa: F811
    clone, expected = server.clone, []
    clone.git("tag", "v1.0.0")
    for style in ("merge", "squash", "rebase", "rebase-merge", "fast-forward-only"):
        clone.commit(f"fix: correct the total before {style}", {f"before-{style}.py": "x = 1\n"})
        clone.git("push", "-q", "origin", "main")
        commits = {f"Write the {part} for {style}": {f"{style}-{part}.py": "x = 1\n"} for part in ("reader", "writer")}
        number = server.open("First try", commits)["number"]
        server.call("POST", f"pulls/{number}/merge", Do=style)
        server.call("PATCH", f"issues/{number}", title=f"Export carts by {style}")
        server.call("POST", f"issues/{number}/labels", labels=["Kind/Feature"])
        clone.git("switch", "-q", "main")
        clone.git("pull", "-q", "--ff-only", "origin", "main")
        expected.append((number, f"Export carts by {style}", "maintainer-one", ("Kind/Feature",)))
    (release,) = difflore.notes(repo=clone.path, forge=True)
    assert [(each.number, each.title, each.author, each.labels) for each in release.sections["features"]] == expected
    assert [entry.number for entry in release.sections["fixes"]] == [None] * 5
    assert (len(release.entries), release.warnings) == (10, ())
