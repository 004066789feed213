"""Teaching notes, worksheets and keys: on a phone, on paper, and as a way into the figure."""

import re

import pytest
from lessons_under_test import SLUGS
from playwright.sync_api import expect
from reader import Reader

pytestmark = pytest.mark.xdist_group("notes")

# Letter is the shorter paper and A4 the narrower. Less the margins, in CSS pixels.
PRINTED_WIDTH, PRINTED_HEIGHT = round((210 - 30) / 25.4 * 96), (279.4 - 26) / 25.4 * 96


def page_count(pdf):
    return len(re.findall(rb"/Type\s*/Page\b", pdf))


def test_no_page_overflows_a_phone(browser, site_url):
    with Reader(browser, site_url, viewport={"width": 360, "height": 740}) as reader:
        for slug in SLUGS:
            for name in ("index", "worksheet", "key"):
                assert not reader.visit(f"teachers/{slug}/{name}.html").overflows(), (slug, name)


def test_every_worksheet_prints_on_two_pages_with_no_task_split(browser, site_url):
    with Reader(browser, site_url, viewport={"width": PRINTED_WIDTH, "height": 900}) as reader:
        reader.page.emulate_media(media="print")
        for slug in SLUGS:
            page = reader.visit(f"teachers/{slug}/worksheet.html").page
            page.evaluate("document.fonts.ready")
            for paper in ("A4", "Letter"):
                assert 1 <= page_count(page.pdf(format=paper)) <= 2, (slug, paper)
            for task in page.locator(".task").all():
                expect(task).to_have_css("break-inside", "avoid")
                assert task.bounding_box()["height"] < PRINTED_HEIGHT


@pytest.mark.parametrize("name", ["index", "worksheet", "key"])
def test_paper_is_black_on_white_with_nothing_of_the_site(browser, site_url, name):
    with Reader(browser, site_url, color_scheme="dark") as reader:
        page = reader.visit(f"teachers/{SLUGS[0]}/{name}.html").page
        page.evaluate("document.documentElement.dataset.theme = 'dark'")
        page.emulate_media(media="print")
        expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
        inks = page.locator("main *").evaluate_all(
            "all => all.filter(e => e.checkVisibility()).map(e => getComputedStyle(e).color)"
        )
        assert set(inks) == {"rgb(0, 0, 0)"}
        for chrome in (".site-header", ".site-footer", ".notes-tools"):
            expect(page.locator(chrome)).to_be_hidden()


def test_the_notes_lead_to_a_printed_worksheet(reader, site_url):
    page = reader.visit(f"teachers/{SLUGS[0]}/index.html").page
    page.get_by_role("link", name="Worksheet", exact=True).click()
    expect(page.locator("[data-address]")).to_have_text(f"{site_url}{SLUGS[0]}/index.html")
    page.evaluate("addEventListener('beforeprint', () => { document.title = 'printing' })")
    page.get_by_role("button", name="Print").click()
    expect(page).to_have_title("printing")


def test_the_key_s_link_opens_a_live_figure_that_shows_its_answers(reader):
    page = reader.visit(f"teachers/{SLUGS[0]}/key.html").page
    trial = page.locator(".trial", has=page.locator(".show[href*='?']")).first
    values = trial.locator(".solution").all_text_contents()
    assert values
    trial.get_by_role("link").click()
    reader.until_live().get()
    shown = " ".join(page.locator("[data-pane]").all_text_contents())
    assert [value for value in values if value not in shown] == []
