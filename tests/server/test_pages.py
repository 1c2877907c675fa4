"""The examiner's pages in Chromium, by keyboard alone, on what `demo --serve` stages.

Each page is left as a picture in target/pages.
"""

import shutil

from conftest import ROOT
from playwright.sync_api import expect, sync_playwright

AXE = ROOT / "target/server-tools/node_modules/axe-core/axe.min.js"
PICTURES = ROOT / "target/pages"


def inspect(page, name):
    page.wait_for_load_state("load")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.screenshot(path=PICTURES / f"{name}.png", full_page=True)
    page.evaluate(AXE.read_text())
    # Preloading would fetch the style sheet, which the page's policy forbids.
    violations = page.evaluate("axe.run({preload: false})")["violations"]
    assert [(one["id"], one["nodes"][0]["html"]) for one in violations] == []


def tab_to(page, target):
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def press(page, role, name):
    tab_to(page, page.get_by_role(role, name=name).first)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def fill(page, label, text):
    tab_to(page, page.get_by_label(label, exact=True))
    page.keyboard.type(text)


def compare_the_faces(page):
    frames = page.locator(".frame")
    tab_to(page, page.get_by_label("Side by side"))
    page.keyboard.press("ArrowRight")
    assert frames.nth(0).bounding_box() == frames.nth(1).bounding_box()
    expect(frames.nth(1)).to_have_css("opacity", "0.5")
    inspect(page, "overlay")
    page.keyboard.press("ArrowRight")
    tab_to(page, page.get_by_label("Mix"))
    page.keyboard.press("ArrowRight")
    expect(frames.nth(1)).to_have_css("clip-path", "inset(0px 0px 0px 52%)")
    tab_to(page, page.get_by_label("Zoom"))
    for _ in range(50):
        page.keyboard.press("ArrowRight")
    for face in frames.locator("img").all():
        expect(face).to_have_css("scale", "2")
    inspect(page, "wipe")


def test_an_examiner_decides_a_case(office):
    with office.serving("demo", "--serve") as demo, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        errors, addresses = [], []
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: addresses.append(request.url))

        page.goto(demo["url"])
        inspect(page, "sign-in")
        fill(page, "Name", demo["name"])
        fill(page, "Password", demo["password"])
        press(page, "button", "Sign in")
        inspect(page, "cases")
        tab_to(page, page.get_by_label("Kind"))
        page.keyboard.press("ArrowDown")
        press(page, "button", "Filter")
        expect(page.locator("tbody")).not_to_contain_text("renew")

        press(page, "link", page.get_by_role("rowheader").last.inner_text())
        expect(page.get_by_text("pair of strangers")).to_be_visible()
        expect(page.get_by_text("The same face, under a second name")).to_be_visible()
        inspect(page, "case")
        compare_the_faces(page)
        fill(page, "New note", "<script>alert(1)</script> The ears agree.")
        press(page, "button", "Add the note")
        expect(page.locator(".note")).to_contain_text("<script>alert(1)</script>")
        tab_to(page, page.get_by_role("radio", name="Same person").first)
        page.keyboard.press("Space")
        fill(page, "Reason", "A third try")
        press(page, "button", "Record the ruling")
        expect(page.get_by_text("The applicant's capture is refused")).to_be_visible()
        inspect(page, "decided")
        press(page, "link", "Case report")
        inspect(page, "report")
        page.pdf(path=PICTURES / "report.pdf", format="Letter")

        press(page, "link", "People")
        fill(page, "Name or id", "person 1")
        press(page, "button", "Find")
        expect(page.locator("tbody tr")).to_have_count(1)
        inspect(page, "people")
        press(page, "link", "SIM-1")
        expect(page.get_by_role("cell", name="demo", exact=True).first).to_be_visible()
        inspect(page, "person")
        press(page, "link", "Day report")
        inspect(page, "day")
        assert errors == []
        assert all(address.startswith((demo["url"], "data:")) for address in addresses)

        page.goto(f"{demo['url']}/cases/1")
        inspect(page, "problem")
        page.goto(demo["url"])
        press(page, "button", "Sign out")
        page.go_back()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
