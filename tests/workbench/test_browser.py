"""The report and the server as a curator meets them, in headless Chromium."""

import csv
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET.split())


@pytest.fixture
def tab(browser):
    """Opens pages, which must raise no error, run no injected code and ask no other host."""
    context, problems = browser.new_context(), []

    def only_own(route):
        if route.request.url.startswith(("file:", "http://127.0.0.1:")):
            route.continue_()
        else:
            problems.append(route.request.url)
            route.abort()

    def open_(address):
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
        page.goto(address)
        return page

    context.route("**/*", only_own)
    yield open_
    assert not problems
    assert not any(
        page.evaluate("window.hacked || !!document.querySelector('img[onerror]')")
        for page in context.pages
    )
    context.close()


@contextmanager
def serving(small, review, port=0):
    """The server ends by being killed."""
    command = [Path(sys.executable).with_name("protlog"), "serve", small.rules, small.genome]
    options = ["--review", review, "--port", str(port), "--curator", "ada"]
    with subprocess.Popen(command + options, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
            yield address
        finally:
            process.kill()


def go(page, title):
    page.locator("header").get_by_role("link", name=title, exact=True).click()


def follow_a_proof_to_its_rule(page):
    go(page, "Proteins")
    page.get_by_role("searchbox").fill("p0a7")
    expect(page.locator("tbody tr")).to_have_count(1)
    detail = page.locator(".detail")
    expect(detail).to_contain_text('It has the domain "Phosphofructokinase domain" (IPR000023)')
    for text, host in {
        "P0A796": "uniprot",
        "IPR000023": "interpro",
        "GO:0016301": "QuickGO",
    }.items():
        link = detail.get_by_role("link", name=text).first
        expect(link).to_have_attribute("href", re.compile(f"{host}.*{text}$"))
    source = detail.get_by_text("interpro('P0A796', 'IPR000023')").first
    expect(source).to_be_hidden()
    detail.get_by_label("Show Prolog").check()
    expect(source).to_be_visible()
    detail.locator(".record a").first.click()
    expect(page.locator("main")).to_contain_text("right for 20 of 20")
    expect(page.locator("tbody tr td:first-child")).to_have_text(["k1", "k2", "P0A796"])


def test_the_report(small, protlog, tab, tmp_path):
    protlog("report", small.rules, small.genome, "-o", tmp_path / "report.html")
    page = tab((tmp_path / "report.html").as_uri())
    expect(page.locator(".chart-row", has_text="kinase activity")).to_contain_text("3")
    follow_a_proof_to_its_rule(page)
    page.get_by_role("link", name="its tree").click()
    expect(page.locator(".leaf.marked")).to_contain_text("20 of 20")
    go(page, "Evaluation")
    expect(page.locator(".figure").first).to_contain_text("50.0%")
    assert page.locator("img").first.evaluate("image => image.decode().then(() => image.width)")
    go(page, "Proteins")
    page.get_by_role("button", name="Confidence").click()
    expect(page.locator(".detail h2 span")).to_have_text(small.nasty_id)
    expect(page.locator(".description")).to_have_text(small.nasty_text)
    page.get_by_label("Which proteins").select_option("suspects")
    expect(page.locator("tbody .id")).to_have_text(["k2"])


def test_decisions_survive_a_kill_and_are_exported(small, tab, tmp_path):
    with serving(small, tmp_path / "review.sqlite") as address:
        page = tab(address)
        follow_a_proof_to_its_rule(page)
        page.get_by_role("link", name="P0A796").click()
        page.get_by_role("button", name="Accept", exact=True).dblclick()
        expect(page.locator("tbody tr", has_text="P0A796")).to_contain_text("accepted")

        go(page, "Review queue")
        expect(page.locator(".detail h2 span")).to_have_text(small.nasty_id)
        page.keyboard.press("m")
        page.get_by_label("Comment").fill(small.nasty_text)
        page.keyboard.press("Enter")
        page.keyboard.type("cribosome\n")
        expect(page.locator("tbody tr").first).to_contain_text("changed")
        # Typed without a pause: reject, undo that, and accept with a comment that holds a and r.
        page.keyboard.type("rumrare")
        expect(page.get_by_label("Comment")).to_have_value("rare")
        page.keyboard.type("\na")
        expect(page.locator("tbody .badge")).to_have_text(["changed", "accepted"])

        # A second tab decides first. The first is told, and keeps its comment.
        second = tab(page.url)
        expect(second.locator(".detail h2 span")).to_have_text("k2")
        second.keyboard.press("r")
        expect(second.locator("tbody .badge")).to_have_text(["rejected"])
        page.keyboard.type("mmine\n")
        expect(page.get_by_label("Comment")).not_to_be_focused()
        page.evaluate("for (const key of 'aa') inTurn(() => press(key))")
        expect(page.locator("#toast")).to_contain_text("decided elsewhere")
        expect(page.get_by_label("Comment")).to_have_value("mine")
        expect(page.locator(".verdict")).to_contain_text("rejected")

    with serving(small, tmp_path / "review.sqlite") as address:
        page = tab(f"{address}#/proteins?status=decided")
        expect(page.locator("tbody .badge")).to_have_text(
            ["accepted", "rejected", "accepted", "changed"]
        )
        go(page, "History")
        expect(page.locator("q")).to_have_text(["rare", small.nasty_text])
        for title, text in {"Suspects": "curated", "Console": "Run", "API": "/api/undo"}.items():
            go(page, title)
            expect(page.locator("main")).to_contain_text(text)
        go(page, "Export")
        with page.expect_download() as download:
            page.get_by_role("button", name="Table: Accepted").click()
        with download.value.path().open(newline="") as saved:
            rows = [
                (row["protein"], row["class"]) for row in csv.DictReader(saved, dialect="excel-tab")
            ]
    assert rows == [
        ("k1", small.kinase),
        ("P0A796", small.kinase),
        ("'" + small.nasty_id, small.ribosome),
    ]
