"""The page in a real browser. Every test also fails on a console error or a network request."""

import csv
import io
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.reporting.test_result import VERSION_1
from tests.reporting.ticket_result import make_ticket_result, set_text
from textnature.reporting.page.rendering import render_report
from textnature.reporting.redaction import redact_result
from textnature.reporting.result_file import read_result

MARKUP = '=</script><!--<script>document.title = "ran"</script><img src=x>\x1b &amp; שלום 你好'
THEME_ROWS = "#themes > ol > li > .theme-row"


@pytest.fixture(scope="module")
def page():
    """One page for all tests, since starting a renderer process takes longer than most do."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("no chromium on PATH; install it to test the report in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


@pytest.fixture
def result():
    return read_result(VERSION_1)


@pytest.fixture
def tickets():
    return make_ticket_result()


@pytest.fixture
def open_report(page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 640})
    page.emulate_media(media="screen", color_scheme="light")
    path = tmp_path / "Ann's run é" / "report.html"
    path.parent.mkdir()
    errors = []
    listeners = {
        "console": lambda message: errors.append(message.text),
        "pageerror": lambda error: errors.append(str(error)),
        "request": lambda request: request.url == path.as_uri() or errors.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def open_report(result):
        path.write_bytes(render_report(result))
        page.goto(path.as_uri())
        expect(page.locator("#count")).to_contain_text("documents")
        return page

    yield open_report
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert errors == []


def download_text(page, button):
    with page.expect_download() as download:
        page.dispatch_event(button, "click")
    return Path(download.value.path()).read_text("utf-8-sig")


def download_rows(page, button):
    """Return the rows of a CSV download, header first. Unquoted cells are parsed as numbers."""
    return list(csv.reader(io.StringIO(download_text(page, button)), quoting=csv.QUOTE_NONNUMERIC))


def read_map_points(page):
    figure = ElementTree.fromstring(download_text(page, "[data-save-figure=view]"))
    circles = figure.findall(".//{*}g[@fill-opacity]/{*}circle")
    return [(float(dot.get("cx")), float(dot.get("cy")), dot.get("fill")) for dot in circles]


def edit_cluster(page, number, name=None, target_name=None):
    page.get_by_label(f"Edit: topic {number}", exact=True).press("Enter")
    if target_name:
        page.select_option("#editor-target", label=target_name)
    if name:
        page.fill("#editor-name", name)
    page.press("#editor-name", "Enter")


def test_search_and_reader_work_by_keyboard(open_report, result):
    page = open_report(result)
    page.fill("#query", "TIDE anchor")
    expect(page.locator("#count")).to_have_text("1 of 18 documents")
    page.press("#matches button", "Enter")
    expect(page.locator("#reader .text")).to_contain_text("tide")
    page.press("#reader summary", "Enter")
    expect(page.locator("#reader details[open] mark", has_text="harbour").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#matches button")).to_be_focused()


def test_search_counts_phrases_and_labels_apart(open_report, tickets):
    texts = ["My LOST\nluggage isn’t here", "luggage (lost)", "almost luggage", "找到行李了"]
    for row, text in enumerate(texts):
        set_text(tickets, row, text)
    page = open_report(tickets)
    page.fill("#query", "lost luggage")
    expect(page.locator("#scopes button")).to_have_text(
        ["In the text: 2", "As a phrase: 1", "In the label: 200"]
    )
    page.get_by_text("In the label").press("Enter")
    expect(page.locator("#count")).to_have_text("200 of 400 documents, by label")
    expected_counts = {
        '"lost luggage"': 1,
        "“lost luggage”": 1,
        '"most luggage"': 0,
        "isn't": 1,
        "(lost": 1,
        '"行李"': 1,
    }
    for query, count in expected_counts.items():
        page.fill("#query", query)
        assert page.inner_text("#count") == f"{count} of 400 documents", query
    assert page.inner_text("#search-limit") == ""


def test_reader_steps_through_hits_and_states_the_size_limit(open_report, tickets):
    filler = "Nothing to see on this line.\n" * 1500
    long_text = f"{filler}whilst one\n{filler}Whilst two\nThe end."
    set_text(tickets, 100, long_text)
    set_text(tickets, 101, "whilst three")
    tickets["documents"][101]["text_length"] = 5000
    page = open_report(tickets)
    page.fill("#query", "whilst")
    expect(page.locator("#search-limit")).to_contain_text("only the start of 1 long text")
    page.keyboard.press("Enter")
    assert page.text_content("#reader .text") == long_text
    for position in ("1 of 2 · text 1", "2 of 2 · text 1", "1 of 1 · text 2"):
        expect(page.locator("#hit-position")).to_have_text(f"Hit {position} of 2")
        expect(page.locator("mark.current")).to_be_in_viewport()
        page.keyboard.press("Enter")
    page.press("#previous-hit", "Enter")
    expect(page.locator("#reader .advice")).to_contain_text("5,000 characters")
    page.keyboard.press("Enter")
    expect(page.locator("mark.current")).to_have_text("Whilst")
    expect(page.locator("mark.current")).to_be_in_viewport()


def test_themes_show_tested_directions_and_open_into_groups(open_report, tickets):
    page = open_report(tickets)
    expect(page.locator("#themes-headline")).to_have_text("4 themes in 400 documents")
    assert page.locator(f"{THEME_ROWS} .share").all_inner_texts() == ["25%"] * 4
    directions = page.locator(f"{THEME_ROWS} .direction").all_inner_texts()
    assert directions == ["No clear trend", "↘ Falling", "No clear trend", "No clear trend"]
    expect(page.locator("#themes-lead")).to_contain_text("Rising: topic 3. Falling: area 2.")
    page.press(f"{THEME_ROWS} .theme-name", "Enter")
    expect(page.locator("#themes [aria-expanded=true]")).to_be_focused()
    expect(page.locator("#themes ol ol .theme-name")).to_have_text(
        [f"topic {number}" for number in range(1, 6)]
    )
    page.get_by_text("Read 100 documents").press("Enter")
    expect(page.locator("#count")).to_have_text("100 of 400 documents")
    page.press("#themes ol ol .theme-name", "Enter")
    page.press("#themes [data-edit]", "Enter")
    page.select_option("#editor-target", label="topic 20 (group 20)")
    page.press("#editor-name", "Enter")
    expect(page.get_by_label("Rename or merge: topic 20")).to_be_focused()

    del tickets["trends"], tickets["level_trends"]
    tickets["levels"] = {}
    page = open_report(tickets)
    assert page.locator(".direction").count() == 0
    assert page.locator(THEME_ROWS).count() == 15
    expect(page.locator(THEME_ROWS).last).to_contain_text("6 smaller ones30%")


def test_edits_update_every_view_and_give_a_shell_command(open_report, tickets, tmp_path):
    name = """Bob's "$(echo x)" `y` <b>!"""
    page = open_report(tickets)
    edit_cluster(page, 7, target_name="topic 8 (group 8)")
    edit_cluster(page, 8, name, "topic 3 (group 3)")
    script = 'textnature() { printf "%s\\n" "$@"; }; ' + page.text_content("#command")
    arguments = subprocess.check_output(["sh", "-c", script], text=True).splitlines()
    directory = str(tmp_path / "Ann's run é")
    assert arguments == ["revise", directory, "--rename", f"3={name}", "--merge", "3,7,8"]
    page.click("#copy-command")
    page.focus("#query")
    page.keyboard.press("Control+V")
    expect(page.locator("#query")).to_have_value(page.text_content("#command"))

    assert page.locator(f"{THEME_ROWS} .share").all_inner_texts() == ["35%", "25%", "25%", "15%"]
    assert page.locator(".direction.rising, .direction.falling").count() == 0
    assert download_rows(page, "[data-save-table=group-table]")[1][1:4] == [3, name, 60]
    expect(page.locator("#confusion tbody th").first).to_have_text(name)
    expect(page.locator("#filter [value='cluster:2']")).to_have_text(f"{name} (60)")
    page.click("#undo")
    assert page.text_content("#command").endswith("' --merge 8,7")
    page.click("#reset-edits")
    expect(page.locator("#changes")).to_be_hidden()
    expect(page.locator("#themes-lead")).to_contain_text("Rising: topic 3.")
    edit_cluster(page, 1, "topic 2")
    assert "Another group" in page.locator("#editor-name").evaluate("e => e.validationMessage")
    expect(page.locator("#changes")).to_be_hidden()


def test_downloads_are_complete_and_numeric(open_report, tickets):
    page = open_report(tickets)
    label_errors = download_rows(page, "[data-save-table=mislabelled]")
    assert len(label_errors) == 1 + 400
    assert label_errors[1][:7] == ["t0", "lost luggage", "delay", 4, 6, 1, "topic 1"]
    confusion = download_rows(page, "[data-save-table=confusion]")
    assert sum(sum(row[2:]) for row in confusion[1:]) == 400
    assert download_rows(page, "[data-save-table=label-totals]")[1][:3] == ["delay", 200, 0.5]
    shares = download_rows(page, "[data-save-table=shares-over-time]")
    assert len(shares) == 1 + 4 * 5
    assert shares[1] == ["coarser", 1, "area 1", "2024-01-01", 20, 80, 0.25]
    shares = download_rows(page, "[data-save-table=shares-by-facet]")
    assert shares[1][3:] == ["North", 75, 300, 0.25]
    assert len(download_rows(page, "#save-documents")) == 1 + 400


def test_revised_and_categorized_results_show_unassigned_documents(open_report, tickets):
    tickets["clusters"] = [entry | {"stability": None} for entry in tickets["clusters"][:0:-1]]
    tickets["levels"] = {}
    for document in tickets["documents"]:
        number = document["cluster"]
        document["predicted_label"] = None if number == 20 else f"topic {number}"
        document["cluster"] = None if number == 1 else number
    page = open_report(tickets)
    expect(page.locator(THEME_ROWS).last).to_contain_text("Unassigned5%")
    expect(page.locator(THEME_ROWS).first).to_contain_text("topic 20not a category")
    assert page.locator("#attribution").count() == 0
    page.select_option("#filter", label="Unassigned (20)")
    assert download_rows(page, "#save-documents")[1][:3] == ["t0", "", ""]
    page.click("#matches button")
    expect(page.locator("#reader dd").first).to_have_text("Unassigned")


def test_list_keeps_focus_and_resets_its_scroll(open_report, tickets):
    page = open_report(tickets)
    page.press("#more", "Enter")
    expect(page.locator("#matches button").nth(40)).to_be_focused()
    assert page.locator("#results").evaluate("element => element.scrollTop") > 0
    page.select_option("#facet-filter", label="South (100)")
    assert page.locator("#results").evaluate("element => element.scrollTop") == 0
    page.click("#group-table [data-filter='cluster:1']")
    expected = {document["id"] for document in tickets["documents"] if document["cluster"] == 2}
    assert set(page.locator("#matches .name").all_inner_texts()) == expected


def test_map_zooms_to_the_filtered_cluster_and_resets(open_report, tickets):
    page = open_report(tickets)
    page.select_option("#filter", "cluster:0")
    initial_points = read_map_points(page)
    cluster_color = initial_points[-1][2]
    for _ in range(4):
        page.get_by_label("Zoom in").press("Enter")
    colors = [color for _, _, color in read_map_points(page)]
    assert colors.count(cluster_color) == 20
    assert len(colors) < 100
    page.get_by_label("Reset zoom").press("Enter")
    assert read_map_points(page) == initial_points


def test_each_view_opens_the_document_that_is_clicked(open_report, result):
    page = open_report(result)
    initial_height = float(page.get_attribute("#tree svg", "height"))
    page.get_by_label("Zoom in").click()
    assert float(page.get_attribute("#tree svg", "height")) > 1.4 * initial_height
    for view, row in (("tree", 4), ("heatmap", 9)):
        page.click(f"[data-view={view}]")
        page.click(f"#{view} [data-row='{row}'] text")
        expect(page.locator("#reader h3")).to_have_text(result["documents"][row]["id"])
    page.click("[data-view=map]")
    x, y, _ = read_map_points(page)[2]
    page.hover("#map canvas", position={"x": x, "y": y})
    expect(page.locator(".tooltip strong")).to_have_text(result["documents"][2]["id"])
    page.click("#map canvas", position={"x": x, "y": y})
    expect(page.locator("#reader h3")).to_have_text(result["documents"][2]["id"])


def test_markup_is_escaped_on_the_page_and_in_downloads(open_report, result):
    result["corpus"]["name"] = result["clusters"][0]["name"] = MARKUP
    result["documents"][0].update(excerpt=MARKUP, label=MARKUP)
    page = open_report(result)
    page.click("#tree [data-row='0'] text")
    assert page.text_content("#reader .text") == page.text_content("h1") == MARKUP
    assert page.title() != "ran"
    assert page.locator("img").count() == 0
    for button in ("[data-save-figure=view]", "[data-save-figure=signal-by-order]"):
        assert ElementTree.fromstring(download_text(page, button)).findall(".//{*}text")
    cluster_rows = download_rows(page, "[data-save-table=group-table]")
    assert cluster_rows[1][2:4] == [f"'{MARKUP}", result["clusters"][0]["size"]]


def test_dark_theme_saves_a_light_figure_that_stands_alone(open_report, tickets):
    page = open_report(tickets)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 23, 21)")
    source = download_text(page, "[data-save-figure=view]")
    figure = ElementTree.fromstring(source)
    texts = {element.text for element in figure.findall(".//{*}text")}
    assert {"Map of the documents: notes", "t-SNE 1 (no unit)", "Colour by theme"} <= texts
    assert figure.find("{*}rect").get("fill") == "#ffffff"
    assert "var(" not in source


def test_printing_expands_tables_and_draws_the_whole_tree(open_report, result):
    result["skipped"] = [{"id": f"empty{row}", "reason": "empty"} for row in range(40)]
    page = open_report(result)
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins.
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#skipped-documents tbody tr:visible").count() == 40
    assert page.locator("#printed-figures [data-row]:visible").count() == 18
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("#skipped-documents tbody tr").count() == 15


def test_redacted_page_works_in_a_narrow_viewport(open_report, result):
    page = open_report(redact_result(result))
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator("#predictions [data-title='Predicted label']").first).to_be_in_viewport()
    expect(page.locator("#tree svg")).to_have_attribute("font-size", "11")
    first_keyword = result["clusters"][0]["name"].split(", ")[0]
    expect(page.locator("#tree svg > text", has_text=first_keyword).first).to_be_visible()
    page.click("#matches button")
    page.click("#reader summary")
    expect(page.get_by_text("Go to this document").first).to_be_visible()
    assert page.locator(".excerpt, .text, .quote").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
