"""The app in headless Chromium, which must be on the PATH."""

import json
import shutil
import signal
from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import Server, make_shop

import difflore
from difflore.conventions import TYPES

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>&amp;'
NAMES = (f"annotator-{n}" for n in count())

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert path, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """Fails the test on any script error, breach of the content policy, or request to another server."""
    problems, origins = [], set()
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda note: "Content Security Policy" in note.text and problems.append(note.text))
        page.on("request", lambda request: origins.add(request.url.split("/")[2]))
        yield page
    assert (problems, len(origins)) == ([], 1)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    """A server on 80 records, each with markup in every field."""
    folder = tmp_path_factory.mktemp("records")
    diff = f"--- a/<b>.html\n+++ b/<b>.html\n@@ -1 +1,300 @@ {MARKUP}\n-old\n" + f"+{MARKUP}\n" * 300
    rows = [{"id": f"r{n}&#/", "title": f"Step {n} {MARKUP}", "body": MARKUP, "commits": [MARKUP]} for n in range(80)]
    rows[0] |= {"diff": diff, "body": f"{MARKUP}\u202e"}
    (folder / "changes.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with Server(folder, "--records", "changes.jsonl") as server:
        yield server


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = make_shop(tmp_path_factory.mktemp("app") / "shop")
    with Server(repo.path) as server:
        server.repo = repo
        yield server


def begin(page, server, *, blind=False, at=""):
    page.goto(server.url + at)
    page.get_by_label("Name").fill(name := next(NAMES))
    page.get_by_label("Blind mode").set_checked(blind)
    page.get_by_role("button", name="Start").click()
    return name


def shown(page):
    return page.locator("article[data-loaded]").get_attribute("data-id")


def stored(page, server, name):
    expect(page.locator(".status")).not_to_contain_text("Saving")
    lines = server.client.get("/api/app/export", params={"annotator": name}).text.splitlines()
    return {row["id"]: row for row in map(json.loads, lines)}


def decisions(page, server, name):
    return {id_: row["type"] or row["action"] for id_, row in stored(page, server, name).items()}


def test_each_fast_key_lands_on_the_change_that_was_on_screen(page, records):
    name = begin(page, records)
    shown(page)
    page.evaluate("""() => addEventListener("keydown", () => {
        (window.seen ??= []).push(document.querySelector("article").dataset.id)
    }, { capture: true })""")
    held = []
    page.route("**/choose*", lambda route: held.append(route), times=1)  # the server is slow to take the first
    keys = "1234567890" * 2 + "su3xuu45sx" + "0987654321"
    page.keyboard.type(keys)
    held[0].continue_()
    expected = []
    for key, id_ in zip(keys, page.evaluate("seen"), strict=True):
        if key == "u":
            expected.pop()
        else:
            expected.append((id_, {"s": "skip", "x": "reject"}.get(key) or TYPES[int(key) - 1]))
    assert list(decisions(page, records, name).items()) == expected
    assert len(expected) == 34
    expect(page.get_by_label("Progress")).to_contain_text("32 labelled, 46 to go")


def test_a_held_key_labels_once_and_work_survives_a_reload(page, records):
    name = begin(page, records)
    first = shown(page)
    for _ in range(5):
        page.keyboard.down("2")
    page.keyboard.up("2")
    assert decisions(page, records, name) == {first: "feat"}
    page.reload()
    assert shown(page) != first
    page.keyboard.press("u")
    expect(page.locator("article")).to_have_attribute("data-id", first)
    expect(page.locator(".status")).to_contain_text("is undone")
    assert decisions(page, records, name) == {}


def test_users_text_stays_text(page, records):
    begin(page, records, at="#annotate?id=r0%26%23%2F")
    assert shown(page) == "r0&#/"
    assert page.locator("h1").text_content() == f"Step 0 {MARKUP}"
    assert page.get_by_label("Description").text_content() == f"{MARKUP}\ufffd"
    page.get_by_role("button", name="Show more of the diff").click()
    assert page.locator(".line.added code").all_text_contents() == [MARKUP] * 300
    elements = page.locator("main :is(img, script, b)")
    assert elements.count() == 0
    page.get_by_role("link", name="Why?").click()
    expect(page.get_by_role("heading", name=f"Step 0 {MARKUP}", level=2)).to_be_visible()
    expect(page.locator(".heat")).to_be_visible()
    assert elements.count() == 0
    page.keyboard.press("b")
    page.get_by_role("searchbox").fill("step 79")
    page.keyboard.press("Enter")
    expect(page.locator(".hit a")).to_have_text(f"Step 79 {MARKUP}")
    assert elements.count() == 0


def test_blind_mode_never_receives_the_models_answer(page, shop):
    responses = []
    page.on("requestfinished", lambda request: "/api/" in request.url and responses.append(request.response()))
    before = difflore.label("v1.0.0..HEAD", repo=shop.repo.path)
    name = begin(page, shop, blind=True, at="#explain")
    first = shown(page)
    page.keyboard.type("acegb4")
    row = stored(page, shop, name)[first]
    assert (row["type"], row["mode"]) == ("perf", "blind")
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Annotate", "Export and import"])
    received = "".join(each.text() for each in list(responses) if "/session" not in each.url)
    assert '"prediction":null' in received
    assert not any(word in received for word in ("confidence", "probabilities", "category", '"declared":"'))
    assert difflore.label("v1.0.0..HEAD", repo=shop.repo.path) == before


def test_a_correction_wins_until_it_is_withdrawn(page, shop):
    head = shop.repo.git("rev-parse", "HEAD")
    name = begin(page, shop, at=f"#annotate?id={head}")
    assert shown(page) == head
    expect(page.locator(".line.added .keyword").first).to_have_text("return")
    page.keyboard.type("lcart 2\nc4")
    following = shown(page)
    page.keyboard.press("a")
    rows = stored(page, shop, name)
    assert (rows[head]["labels"], rows[following]["labels"], rows[following]["mode"]) == (
        ["cart 2"],
        None,
        "annotation",
    )
    (label,) = shop.post("/api/label", targets=["HEAD"])
    assert (label["type"], label["source"]) == ("perf", "correction")
    page.goto(f"{shop.url}#annotate?id={head}")
    withdraw = page.get_by_role("button", name="Withdraw the correction")
    withdraw.click()
    expect(withdraw).to_be_hidden()
    assert shop.post("/api/label", targets=["HEAD"])[0]["source"] == "model"


def test_skipped_changes_come_back(page, shop):
    name = begin(page, shop)
    first = shown(page)
    page.keyboard.type("s111")
    page.get_by_role("button", name="Go through the 1 skipped").wait_for()
    page.keyboard.press("1")
    expect(page.locator(".status")).to_contain_text("no change is on screen")
    page.get_by_role("button", name="Go through the 1 skipped").click()
    assert shown(page) == first
    page.keyboard.press("3")
    assert sorted(decisions(page, shop, name).values()) == ["docs", "fix", "fix", "fix"]


def test_skipping_a_labelled_change_keeps_its_label(page, records):
    name = begin(page, records, at="#annotate?id=r5%26%23%2F")
    first = shown(page)
    page.keyboard.press("4")
    assert decisions(page, records, name) == {first: "perf"}
    page.goto(f"{records.url}#annotate?id=r5%26%23%2F")
    page.get_by_text("You chose perf").wait_for()
    page.keyboard.press("s")
    assert shown(page) != first
    page.keyboard.press("u")
    assert (shown(page), decisions(page, records, name)) == (first, {first: "perf"})


def test_keys_in_a_narrow_window_and_on_another_layout(page, records):
    page.set_viewport_size({"width": 400, "height": 700})
    begin(page, records, at="#annotate?id=r0%26%23%2F")
    shown(page)
    expect(page.get_by_role("link", name="Export and import")).to_be_in_viewport(ratio=1)
    page.keyboard.press("j")
    assert page.locator(".stage").evaluate("stage => stage.scrollTop") > 0
    page.keyboard.press("e")
    field = page.get_by_label("Change to explain")
    expect(field).to_have_value("r0&#/")
    page.locator("main").dispatch_event("keydown", {"key": "/", "code": "Digit7", "bubbles": True})
    expect(field).to_be_focused()


def test_export_import_and_agreement(page, shop, tmp_path):
    name = begin(page, shop)
    ids = []
    for key in "1122":
        ids.append(shown(page))
        page.keyboard.press(key)
    mine = decisions(page, shop, name)
    page.keyboard.press("d")
    page.get_by_label("Annotator").select_option(name)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert all(f'"{id_}","{type_}"' in download.value.path().read_text("utf-8") for id_, type_ in mine.items())

    rows = [f"{id_};{type_};colleague" for id_, type_ in zip(ids, ("fix", "fix", "feat", "fix"), strict=True)]
    sheet = tmp_path / "Sheet.CSV"
    for last, answer in (
        (f"{ids[0]};wrong;other", "Sheet.CSV, line 6"),
        ("", "Imported 4"),
        (f"{ids[0]};ci;{name};2020-01-01", "Left out 1 as older"),
        (f"{'a' * 40};ci;other", "This clone lacks 1 of the commits"),
    ):
        sheet.write_text("\r\n".join(["ID;Type;Annotator;Time", *rows, last]), "utf-16", newline="")
        page.get_by_label("File").set_input_files(sheet)
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_role("main")).to_contain_text(answer)
    page.get_by_role("link", name="Agreement").click()
    page.get_by_label("With").select_option("colleague")
    expect(page.locator(".big")).to_have_text(["κ 0.50"] * 2)
    expect(page.get_by_role("row").filter(has_text="Relabel")).to_contain_text([ids[3][:8]])


def test_explain_browse_and_theme(page, shop):
    begin(page, shop, at="#explain")
    expect(page.locator(".evidence").first).to_contain_text("crash")
    page.get_by_label("Subject").fill("guard the total")
    page.keyboard.press("Enter")
    expect(page.locator(".heat thead th")).to_have_text(["guard", "the", "total"])
    page.keyboard.press("Escape")
    page.keyboard.press("b")
    expect(page.locator(".big")).to_have_text("v1.1.0")
    expect(page.locator(".entries").first).to_contain_text("discounts")
    expect(page.get_by_role("img", name="by category")).to_be_visible()
    page.keyboard.type("/how to install\n")
    expect(page.locator(".hit a").first).to_have_text("Explain how to install")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_label("light and dark").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_a_token_is_asked_for_and_a_failed_save_is_shown_and_made_good(page, tmp_path):
    token = "a-token-for-these-tests"
    with Server(make_shop(tmp_path / "shop").path, env={"DIFFLORE_TOKEN": token}) as server:
        page.goto(server.url)
        page.get_by_label("Token", exact=True).fill("another")
        page.keyboard.press("Enter")
        page.get_by_text("That token is wrong").wait_for()
        page.keyboard.type(f"{token}\n")
        page.get_by_label("Name").wait_for()
        name = begin(page, server)
        first = shown(page)
        page.keyboard.press("1")
        expect(page.locator(".status")).to_contain_text("Saved")
        second = shown(page)
        server.stop(signal.SIGKILL)
        page.keyboard.press("2")
        expect(page.locator("#alert")).to_contain_text("Not saved: the server does not answer. 1 choice is waiting")
        page.keyboard.press("3")
        expect(page.locator(".status")).to_contain_text("an earlier choice is not saved yet")
        server.start().client.headers["Authorization"] = f"Bearer {token}"
        expect(page.locator("#alert")).to_be_empty()
        expect(page.locator(".status")).to_contain_text("Saved")
        assert decisions(page, server, name) == {first: "fix", second: "feat"}
