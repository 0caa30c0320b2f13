import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from manual import PAGES, ROOT, inline_tokens, tokens_of


def anchors_of(page):
    """As GitHub makes them."""
    headings = (token for before, token in pairwise(tokens_of(page)) if before.type == "heading_open")
    titles = ("".join(child.content for child in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    """The file and anchor of each link and picture within the project."""
    for token in inline_tokens(page):
        link = urlsplit(token.attrGet("href") or token.attrGet("src") or "")
        if (link.path or link.fragment) and not link.scheme:
            yield (page.parent / unquote(link.path)).resolve() if link.path else page, unquote(link.fragment)


def broken_links(page):
    return [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert not broken_links(page)


def test_the_readme_links_every_page():
    linked = {file for file, _ in links_of(ROOT / "README.md")}
    assert [page.name for page in PAGES[1:] if page not in linked] == []


def test_broken_links_are_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# `bench.toml`, too\n[a](#benchtoml-too) [b](page.md#no) ![c](no.png)", "utf-8")
    assert broken_links(page) == ["page.md#no", "no.png#"]
