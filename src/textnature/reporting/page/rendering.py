"""Rendering of report.html from the Jinja templates."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from textnature.reporting.page import wording
from textnature.reporting.page.axes import Axis
from textnature.reporting.page.embedded_texts import encode_texts
from textnature.reporting.page.legend import PALETTE
from textnature.reporting.page.script_data import build_script_data
from textnature.reporting.result_format import Result

_PACKAGE = "textnature.reporting.page"
_STYLES = ("base", "sections", "themes", "explorer", "print")
# Concatenated into one module, so they share a top-level scope.
_SCRIPTS = (
    "dom", "state", "partitions", "texts", "downloads", "figures", "paging", "tables", "editor",
    "timeline", "facets", "breakdowns", "themes", "cluster_table", "label_tables", "confusion",
    "appendix_tables", "query", "search", "overlap", "text_view", "reader", "viewport", "map",
    "scrolling_view", "tree", "heatmap", "explorer", "main",
)  # fmt: skip


def render_report(result: Result) -> bytes:
    script = "\n".join(_read_resource(f"scripts/{name}.js") for name in _SCRIPTS)
    row_by_id = {document["id"]: row for row, document in enumerate(result["documents"])}
    page = (
        get_environment()
        .get_template("page.html")
        .render(
            result,
            result=result,
            data=build_script_data(result, row_by_id),
            encoded_texts=encode_texts(result["documents"]),
            row_by_id=row_by_id,
            style=read_styles(*_STYLES),
            script=script,
            script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )
    return page.encode(errors="replace")


@cache
def get_environment() -> Environment:
    """Return the environment of the templates, which escapes every value by default."""
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals.update(wording=wording, Axis=Axis, PALETTE=PALETTE)
    environment.filters.update(
        format_count=wording.format_count,
        format_percent=wording.format_percent,
        format_thousands="{:,}".format,
    )
    return environment


def read_styles(*names: str) -> str:
    """Concatenate the style sheets `names`, such as "base"."""
    return "\n".join(_read_resource(f"styles/{name}.css") for name in names)


def _read_resource(name: str) -> str:
    return files(_PACKAGE).joinpath(name).read_text("utf-8")
