import shutil
from pathlib import Path

import pytest
from helpers import require

from mi_kh_tulu import check, write_report


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser):
    """Opens report.html as a file, and fails the test if the page errs, opens a dialog or asks for anything else."""
    page, events = browser.new_page(offline=True), []
    page.set_default_timeout(20_000)
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: "/report.html" in request.url or events.append(request))

    def open_report(train=None, test=None, **how):
        if train:
            write_report(check(train, test, **how), "report.html")
        page.goto("about:blank")
        page.goto(Path("report.html").absolute().as_uri())
        return page

    yield open_report
    page.close()
    assert events == []
