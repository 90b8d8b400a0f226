from urllib.parse import quote

import requests
from playwright.sync_api import expect

from tests.server.pages.support import TOKEN
from tests.server.support import rows
from tests.support import SAMPLE


def card(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def test_from_the_scheme_down_to_a_term(page, site, audit):
    page.goto(site.url)
    page.get_by_role("link", name="Explore").click()
    audit(page)
    for code in ("83-XX", "83Cxx", "83C57"):
        page.locator(f".chart a[href='/class/{code}']").click()
        expect(page.locator("h1")).to_contain_text(code)
    expect(page.locator(".crumbs .code")).to_have_text(["83-XX", "83Cxx"])
    expect(card(page, "Companion classes").locator(".bar").first).to_be_visible()
    audit(page)
    card(page, "Keywords").locator("a[href='/term/keyword/black_hole']").click()
    counted = requests.get(f"{site.url}/api/term-classes?term=black+hole").json()["classes"][0]
    leading = card(page, "Classes of its documents").locator("tbody tr").first
    expect(leading).to_contain_text(counted["code"])
    expect(leading.locator(".figure").first).to_have_text(str(counted["count"]))
    expect(page.locator("a[href='https://www.wikidata.org/wiki/Q589']")).to_be_visible()
    audit(page)


def test_a_class_lists_all_its_documents(page, site):
    page.goto(f"{site.url}/class/83C57")
    listed = page.locator("#documents li").all_inner_texts()
    while (more := page.get_by_role("link", name="More documents")).count():
        page.goto(f"{site.url}/class/83C57{more.get_attribute('href')}")
        listed += page.locator("#documents li").all_inner_texts()
    assert len(listed) == len(rows(site.url, "SELECT ?document { ?document dcterms:subject class:83C57 }"))


def test_a_document_shows_its_title_as_text_and_no_withheld_abstract(page, site, audit):
    page.goto(f"{site.url}/document/odd")
    expect(page.locator("h1")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("h1 math")).to_be_visible()
    assert "withheld" not in page.content()
    audit(page)
    page.get_by_role("link", name="<b>bold</b> move").first.click()
    expect(page.locator("h1")).to_have_text("<b>bold</b> move")


def test_one_box_finds_codes_captions_and_terms(page, site, audit):
    page.goto(f"{site.url}/scheme")
    page.fill("#search", "83c5")
    page.get_by_role("option", name="83C57").click()
    expect(page.locator("h1")).to_contain_text("83C57")
    page.fill("#search", "black h")
    expect(page.get_by_role("option").first).to_contain_text("83C57")
    audit(page)
    page.keyboard.press("Enter")
    expect(card(page, "Terms")).to_contain_text("black hole")
    audit(page)
    page.fill("#search", "path integra")
    page.get_by_role("option", name="path integral keyword").click()
    expect(page.locator("h1")).to_have_text("path integral")
    page.goto(f"{site.url}/search?q=qqq")
    expect(page.locator("main")).to_contain_text("Nothing matches")


def test_a_wrong_address_gets_a_page(page, site, audit):
    page.refusals.append(404)
    assert page.goto(f"{site.url}/class/99Z99").status == 404
    expect(page.locator("main")).to_contain_text("The graph has no class 99Z99.")
    audit(page)


def test_the_sparql_editor_runs_examples_and_typed_queries(page, site, audit):
    page.refusals.append(400)
    page.goto(f"{site.url}/query")
    expect(page.locator(".yasr thead")).to_contain_text("caption")
    audit(page)
    page.select_option("#examples", "term_classes")
    expect(page.locator(".yasr tbody tr").first).to_contain_text("83C57")
    for query, shown in (("PREFIX x: <a:> SELECT ?n { class:81S40 skos:notation ?n }", "81S40"), ("SELEC", "error")):
        page.click(".CodeMirror")
        page.keyboard.press("Control+a")
        page.keyboard.type(query)
        page.keyboard.press("Control+Enter")
        expect(page.locator(".yasr")).to_contain_text(shown)


def test_no_page_allows_inline_or_outside_scripts(site):
    for path in ("", "query", "review", "class/83C57?format=html"):
        policy = requests.get(f"{site.url}/{path}").headers["Content-Security-Policy"]
        assert "default-src 'self';" in policy and "script-src" not in policy and "frame-ancestors 'none'" in policy


def test_a_documents_text_stays_text_in_results_and_in_the_search_box(page, site):
    query = 'SELECT ?title { ?document dcterms:identifier "odd" ; dcterms:title ?title }'
    page.goto(f"{site.url}/query#query={quote(query)}")
    expect(page.locator(".yasr tbody")).to_contain_text("<img src=x onerror=alert(1)>")
    page.fill("#search", "<b>bold")
    expect(page.get_by_role("option", name="<b>bold</b> move")).to_be_visible()


def test_the_pages_work_under_a_path_prefix(page, site):
    page.set_extra_http_headers({"X-Forwarded-Prefix": "/msc"})
    paths = []
    page.on("request", lambda request: paths.append(request.url.removeprefix(site.url)))
    page.goto(f"{site.url}/msc/")
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator(".chosen")).to_be_visible()
    page.fill("#search", "83C57")
    page.get_by_role("option").first.click()
    expect(page.locator("h1")).to_contain_text("83C57")
    page.get_by_role("link", name="SPARQL", exact=True).click()
    expect(page.locator(".yasr thead")).to_contain_text("caption")
    page.goto(f"{site.url}/msc/review#token={TOKEN}")
    page.set_input_files("[name=file]", SAMPLE / "unclassified.jsonl")
    page.get_by_role("radio", name="Publish them").check()
    page.get_by_role("button", name="Upload").click()
    expect(page.locator(".chosen")).to_be_visible()
    assert not [path for path in paths if path.startswith("/") and not path.startswith("/msc/")]
