"""The report's page, in Chromium."""
import os
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

import generated
import harness

COLOURS = """
    const canvas = document.getElementById(arguments[0]), found = new Set();
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    for (let i = 0; i < data.length; i += 4)
        found.add([...data.slice(i, i + 4)].map(x => x.toString(16).padStart(2, "0")).join(""));
    return [...found];"""
COMPUTE, MPI, INK = "56b4e9ff", "d55e00ff", "1b1f24ff"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND",
                 "window-size=1300,1600", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def show(browser, tmp_path):
    """Opens a trace's page. The console, where a blocked request would show too, stays empty."""
    def open_page(directory, *options):
        page = tmp_path / "report.html"
        harness.weft("report", directory, "--html", page, *options)
        browser.get(page.as_uri())
        return page
    yield open_page
    assert browser.get_log("browser") == []


def texts(browser, selector):
    return [node.get_attribute("textContent")
            for node in browser.find_elements(By.CSS_SELECTOR, selector)]


def test_findings_and_efficiencies_are_those_of_the_json(browser, show, linked):
    show(linked.directory)
    report = harness.report(linked.directory)
    assert [text.partition("%")[2] for text in texts(browser, "#findings li")] == [
        finding["text"] for finding in report["findings"]] != []
    assert float(texts(browser, "#efficiency b")[0][:-1]) == pytest.approx(
        100 * report["efficiency"]["parallel"], abs=0.51)
    assert len(texts(browser, "#efficiency .factor")) == 11
    assert len(texts(browser, "#kernels tbody tr")) == 2


def test_names_stay_text_and_tables_sort(browser, show, linked):
    show(linked.directory)
    assert browser.title == f"weft report: {linked.directory}"
    browser.find_element(By.CSS_SELECTOR, "#regions .scroll > button").click()
    heading = browser.find_element(By.XPATH, "//*[@id='regions']//th[button='Inclusive']")
    for expected in linked.names[::-1], linked.names:  # each sleeps longer than the one before
        heading.click()
        shown = [text.rpartition(" at ")[0] for text in texts(browser, "#regions td:first-child")]
        assert [name for name in shown if name in linked.names] == expected
    assert not browser.find_elements(By.CSS_SELECTOR, "img, h1 b")


def test_the_timeline_zooms_and_marks_the_path(browser, show, tmp_path):
    generated.generate(tmp_path / "trace", ranks=2, threads=2, steps=3)
    show(tmp_path / "trace")
    assert {COMPUTE, MPI, INK} <= set(browser.execute_script(COLOURS, "timeline"))
    assert texts(browser, "#view") == ["400 µs from 0 ns"]
    browser.find_element(By.ID, "zoom-in").click()
    assert texts(browser, "#view") == ["200 µs from 100 µs"]

    canvas = browser.find_element(By.ID, "timeline")
    with_path = canvas.screenshot_as_png
    browser.find_element(By.ID, "show-path").click()
    assert canvas.screenshot_as_png != with_path
    # A tenth of the way in lies the loop of the first step.
    offset = int(104 + (canvas.size["width"] - 104) / 10 - canvas.size["width"] / 2)
    pointer = webdriver.ActionChains(browser, duration=0)
    pointer.move_to_element_with_offset(canvas, offset, canvas.size["height"] // 2 - 9).perform()
    assert texts(browser, "#tip")[0].startswith("rank 1, thread 1: Computing\n!$omp for at")
    pointer.click_and_hold().move_by_offset(100, 0).release().perform()
    assert re.fullmatch(r"\d\d\.\d µs from 120 µs", texts(browser, "#view")[0])


def test_the_matrix_tells_who_sent_what(browser, show, tmp_path):
    generated.generate(tmp_path / "trace", ranks=3, threads=1, steps=1)
    show(tmp_path / "trace")
    webdriver.ActionChains(browser, duration=0).move_to_element_with_offset(
        browser.find_element(By.ID, "matrix"), 20, -110).perform()
    assert texts(browser, "#tip") == ["rank 0 to rank 1\n1 messages, 1000 B"]


@pytest.mark.parametrize("ranks, threads, steps", [(2, 2, 20_000), (600, 4, 10)])
def test_a_large_trace_gives_a_page_under_10_mb(browser, show, tmp_path, ranks, threads, steps):
    generated.generate(tmp_path / "trace", ranks, threads, steps, ranks_per_host=8)
    assert show(tmp_path / "trace").stat().st_size < 10**7
    assert COMPUTE in browser.execute_script(COLOURS, "timeline")
    assert f"ranks {ranks}" in texts(browser, "#summary")[0]
