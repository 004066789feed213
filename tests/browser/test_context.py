"""Reordering the prompt's parts by keyboard."""

import pytest
from lessons_under_test import SLUGS
from playwright.sync_api import expect

pytestmark = [
    pytest.mark.skipif("context" not in SLUGS, reason="the lesson is not in this build"),
    pytest.mark.xdist_group("context"),
]


def test_a_part_keeps_the_focus_as_it_moves_and_its_place_is_in_the_link(warm):
    with warm.at("context") as reader:
        page = reader.page
        reader.set(prefix_caching=True)
        for way, places in (("up", [4, 3, 2, 1, 0]), ("down", [1, 2, 3, 4, 5])):
            button = page.get_by_role("button", name=f"Move timestamp {way}")
            button.focus()
            for place in places:
                page.keyboard.press("Enter")
                expect(page.locator(".part").nth(place)).to_have_id("part-timestamp")
                expect(button).to_be_focused()
            assert (reader.get()["readouts"]["cached_tokens"] == 0) == (way == "up")
            assert ("order=timestamp" in page.url) == (way == "up")
