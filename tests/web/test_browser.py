"""The pages in Chromium, against `vault-memory serve`."""

import base64
import re

from playwright.sync_api import expect

from tests.harness import eventually
from tests.server.connecting import CHALLENGE, VERIFIER, encoded, query_of
from tests.web.app_site import app_site

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
PASTE = """(area, data) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(data)], "image.png", {type: "image/png"}));
    area.dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}));
}"""
HOSTILE = """---
title: <script>window.hacked = 1</script>
link: "[x](javascript:window.hacked=1)"
---
<script>window.hacked = 1</script>
<img src=x onerror="window.hacked = 1"><iframe srcdoc="<script>parent.hacked = 1</script>"></iframe>
<form id="search" action="/delete/Hostile"><button>Go</button></form><style>main { display: none }</style>

[Click](javascript:window.hacked=1) <a href="javascript:window.hacked=1">Tap</a> $\\href{javascript:alert(1)}{x}$

![remote](http://remote.invalid/pixel.png) ![[hostile.svg]]
"""
HOSTILE_SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>window.hacked = 1</script></svg>'


def add(page, served, files):
    """Writes the files as another program would, and waits until links can find them."""
    served.write(files)
    for name in (name.removesuffix(".md") for name in files if name.endswith(".md")):
        eventually(lambda name=name: f"{name}</small>" in page.request.get("/suggest/notes", params={"q": name}).text())


def edit(page, name):
    page.goto(f"/edit/{name}")
    page.keyboard.press("Control+End")
    return page.get_by_label("Markdown")


def test_sign_in_and_out(browser, served):
    """The console is not watched, since a poll that is under way at the sign-out is rightly refused."""
    with browser.new_page(base_url=served.url) as page:
        page.goto(served.link)
        expect(page).to_have_url(f"{served.url}/")
        assert re.fullmatch(r"(zone=[^;]+)?", page.evaluate("document.cookie"))
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading")).to_have_text("Sign in")
        page.goto("/trash")
        expect(page).to_have_url(re.compile(r"/signin\?next="))


def test_search_as_you_type_by_keyboard(page, served):
    add(page, served, {"Kiln.md": "Open the damper slowly."})
    page.keyboard.press("/")
    page.keyboard.type("dampe")
    expect(page.get_by_role("option").first.locator("mark")).to_have_text("damper")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search?q=dampe")
    page.keyboard.press("/")
    page.keyboard.type("slowly")
    expect(page.locator("main a mark")).to_have_text("slowly")
    expect(page).to_have_url(f"{served.url}/search?q=slowly")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("article h1")).to_have_text("Kiln")


def test_switch_follow_a_link_and_create_a_missing_note(page, served):
    add(page, served, {"Glazes.md": "[[Celadon 50%]]", "Recipes/Celadon 50%.md": "See [[Tenmoku]]."})
    page.keyboard.press("Control+k")
    page.keyboard.type("glaz")
    page.keyboard.press("Enter")
    page.locator("article").get_by_role("link", name="Celadon 50%").click()
    expect(page.locator("#tree [aria-current]")).to_have_text("Celadon 50%")
    expect(page.locator("aside .links")).to_contain_text(["Glazes"])
    page.get_by_role("link", name="Tenmoku").click()
    page.get_by_label("Markdown").fill("Iron.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("article .prose")).to_have_text("Iron.")
    assert served.read("Recipes/Tenmoku.md") == "Iron."


def test_the_tree_opens_folders_and_loads_more(page, served):
    served.write({f"Many/{number:03}.md": str(number) for number in range(105)})
    eventually(lambda: "105 notes" in page.request.get("/folders/Many").text())
    page.reload()
    page.locator("#tree").get_by_text("Many").press("Enter")
    expect(page.locator("#tree").get_by_role("link", name="000")).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#tree").get_by_role("link", name="000")).to_be_focused()
    page.get_by_role("button", name="5 more").click()
    page.locator("#tree").get_by_role("link", name="104").click()
    expect(page.locator("article h1")).to_have_text("104")


def test_a_page_follows_its_file_and_ticks_tasks(page, served):
    served.write({"Chores.md": "- [ ] Sweep\n"})
    page.goto("/notes/Chores")
    served.write({"Chores.md": "- [ ] Wedge\n- [ ] Sweep\n"})
    expect(page.locator("article li")).to_have_count(2)
    page.get_by_label("Sweep").press("Space")
    expect(page.locator(".task-done")).to_have_text("Sweep")
    expect(page.get_by_label("Sweep")).to_be_focused()
    assert served.read("Chores.md") == "- [ ] Wedge\n- [x] Sweep\n"


def test_edit_with_completion_preview_and_a_pasted_image(page, served):
    add(page, served, {"Diary.md": "Monday\r\n", "Wheel.md": "#throwing"})
    area = edit(page, "Diary")
    for typed, offered in (("[[whee", "Wheel"), (" #thr", "#throwing")):
        page.keyboard.type(typed)
        expect(page.get_by_role("option").first).to_contain_text(offered)
        if offered.startswith("#"):
            page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(area).to_have_value(re.compile(offered))
    area.evaluate(PASTE, list(base64.b64decode(PIXEL)))
    expect(page.locator("#preview img")).to_have_js_property("naturalWidth", 1)
    page.keyboard.press("Control+s")
    expect(page.locator("#state")).to_have_text("Saved.")
    assert re.fullmatch(r"Monday\r\n\[\[Wheel]] #throwing !\[\[Pasted image \d+\.png]]", served.read("Diary.md"))


def test_a_draft_survives_a_reload_and_merges_with_an_outside_edit(page, served):
    served.write({"Draft.md": "one\n\ntwo\n"})
    area = edit(page, "Draft")
    page.keyboard.type("mine")
    served.write({"Draft.md": "ONE\n\ntwo\n"})
    expect(page.get_by_text("changed elsewhere")).to_be_visible()
    page.reload()
    expect(area).to_have_value("one\n\ntwo\nmine")
    page.keyboard.press("Control+s")
    expect(area).to_have_value("ONE\n\ntwo\nmine")
    assert served.read("Draft.md") == "ONE\n\ntwo\nmine"
    page.reload()
    expect(page.get_by_text("unsaved draft")).to_be_hidden()


def test_restore_a_version_and_a_deleted_note(page, served):
    served.write({"Vase.md": "tall\n"})
    edit(page, "Vase").fill("short\n")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="History").click()
    page.get_by_role("link", name="Version 1").click()
    page.get_by_role("button", name="Restore this version").click()
    expect(page.locator("article .prose")).to_have_text("tall")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("to the trash")).to_be_visible()
    page.get_by_role("link", name="Trash").click()
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("article h1")).to_have_text("Vase")
    assert served.read("Vase.md") == "tall\n"


def test_a_hostile_note_does_nothing(page, served):
    add(page, served, {"hostile.svg": HOSTILE_SVG, "Hostile.md": HOSTILE})
    for view, part in (("notes", "article"), ("edit", "#preview")):
        page.goto(f"/{view}/Hostile")
        expect(page.locator(f"{part} img")).to_have_js_property("naturalWidth", 9)
        for text in ("Click", "Tap"):
            page.locator(part).get_by_text(text).first.click()
        expect(page.locator(f"{part} .prose").locator("script, iframe, form, style, [onerror]")).to_have_count(0)
        assert page.evaluate("window.hacked") is None


def test_an_svg_opened_by_itself_runs_no_script(browser, served):
    served.write({"alone.svg": HOSTILE_SVG})
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(served.link)
        assert page.goto(f"{served.url}/files/alone.svg").ok
        assert page.evaluate("[window.hacked, origin]") == [None, "null"]


def test_a_phone_reaches_the_tree_and_nothing_overflows(page, served):
    add(page, served, {"Wide.md": f"{'long' * 80}\n\n```\n{'code ' * 80}\n```\n\n{'|cell' * 30}|\n{'|-' * 30}|\n"})
    page.set_viewport_size({"width": 360, "height": 700})
    for view in ("notes", "edit", "history", "graph"):
        page.goto(f"/{view}/Wide")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Menu").click()
    expect(page.locator("#tree [aria-current]")).to_be_visible()


def test_review_undo_and_rename_by_keyboard(page, served):
    def press(control):
        for _ in range(60):
            if control.evaluate("one => one === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        raise AssertionError("Tab does not reach it")

    add(page, served, {"Reviewed.md": "#slipware"})
    page.goto("/tags/slipware")
    press(page.get_by_role("link", name="Rename"))
    expect(page.get_by_label("New name")).to_be_focused()
    page.keyboard.type("slipware-red\n")
    press(page.get_by_role("button", name="Rename to #slipware-red"))
    expect(page.get_by_role("status")).to_contain_text("Renamed in 1 note")
    page.goto("/activity?path=Reviewed")
    assert f"zone={page.evaluate('Intl.DateTimeFormat().resolvedOptions().timeZone')}" in page.evaluate(
        "document.cookie"
    )
    press(page.get_by_role("link", name="Undo: 1 updated in the browser"))
    expect(page.get_by_role("heading", name="Undo this change?")).to_be_visible()
    press(page.get_by_role("button", name="Undo it"))
    expect(page.get_by_role("status")).to_contain_text("Undone in 1 file")
    assert served.read("Reviewed.md") == "#slipware"


def test_the_user_signs_in_and_allows_an_app_in_its_pop_up_and_then_revokes_it(browser, served):
    served.write({"studio/Kiln.md": "ash"})
    with app_site() as port, browser.new_context(base_url=served.url) as context:
        faults = []
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        metadata = {"client_name": "Potter", "redirect_uris": ["http://127.0.0.1/callback"]}
        client = context.request.post("/oauth/register", data=metadata).json()
        shared = {"client_id": client["client_id"], "redirect_uri": f"http://127.0.0.1:{port}/callback"}
        asked = {"response_type": "code", "code_challenge": CHALLENGE, "code_challenge_method": "S256", "state": "s"}
        (app := context.new_page()).goto(f"http://localhost:{port}/")
        with app.expect_popup() as opened:
            app.evaluate("url => { open(url) }", f"{served.url}/oauth/authorize?{encoded(shared | asked)}")
        page = opened.value
        page.get_by_label("The link").fill(served.link)
        page.keyboard.press("Enter")

        expect(page.get_by_role("heading")).to_have_text("Let an app on this device use your notes?")
        expect(page.get_by_label("Search and read")).to_be_checked()
        page.get_by_label("Also write").check()
        page.get_by_label("Only in these folders").fill("studio")
        page.get_by_role("button", name="Allow").click()
        page.wait_for_url(f"http://localhost:{port}/done?*")
        assert page.evaluate("opener !== null")
        answer = query_of(page.url)
        assert (answer["state"], answer["iss"]) == ("s", served.url)

        form = {"grant_type": "authorization_code", "code": answer["code"], "code_verifier": VERIFIER}
        assert context.request.post("/oauth/token", form=form | shared | {"client_secret": client["client_secret"]}).ok
        app.goto("/agents")
        row = app.get_by_role("listitem").filter(has_text="connected from localhost")
        expect(row).to_contain_text("Potter@localhost write /studio")
        row.get_by_role("button", name="Revoke").click()
        expect(row).to_have_count(0)
        assert faults == []
