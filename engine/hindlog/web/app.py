"""Builds the app. A new page is an entry in routes.py, with files in templates/ and static/."""

import base64
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from hindlog.archive.sql import HIDDEN_TABLES
from hindlog.archive.viewing.canned import QUERIES
from hindlog.web.database import FencedDatabase
from hindlog.web.guard import Guard
from hindlog.web.plugin import Site
from hindlog.web.spreadsheets import without_formulas

_FOLDER = Path(__file__).parent
_TEMPLATES_WITH_SCRIPTS = ("table.html", "_codemirror_foot.html", "_close_open_menus.html")
_SETTINGS = {
    "allow_download": False,
    "default_page_size": 50,
    "facet_time_limit_ms": 1000,
    "max_csv_mb": 0,  # A limit would cut an export short and still call it a success.
    "sql_time_limit_ms": 5000,
    "suggest_facets": False,  # Suggesting unpacks every text.
}
_TABLES = {
    "messages": {
        "description": "Every part of every message. `surface` says whether the model can still see it.",
        "facets": ["surface", "kind", "agent", "project"],
    },
    "usage": {"description": "The tokens of each model request.", "facets": ["model", "purpose", "project"]},
    **{name: {"allow": False} for name in HIDDEN_TABLES},
}


def build_app(path: Path, port: int) -> Guard:
    site = Site(
        settings=_SETTINGS,
        static_mounts=[("static", str(_FOLDER / "static"))],
        metadata={
            "title": "Hindlog",
            "extra_css_urls": ["/static/hindlog.css"],
            "databases": {"archive": {"tables": _TABLES, "queries": QUERIES}},
        },
    )
    site.remove_database("_memory")
    site.add_database(FencedDatabase(site, str(path), is_mutable=True), name="archive")
    return Guard(without_formulas(site.app()), port, _inline_script_hashes(site))


def _inline_script_hashes(site: Site) -> Iterator[str]:
    """Datasette's own inline scripts are the only ones that may run. Ours belong in static/."""
    for name in _TEMPLATES_WITH_SCRIPTS:
        source, _, _ = site.jinja_env.loader.get_source(site.jinja_env, f"default:{name}")
        for script in re.findall(r"<script>(.*?)</script>", source, re.DOTALL):
            rendered = script.replace("{{ datasette_allow_facet }}", "true")
            yield "sha256-" + base64.b64encode(hashlib.sha256(rendered.encode()).digest()).decode()
