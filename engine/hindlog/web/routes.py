"""Hindlog's own pages. They take precedence over Datasette's."""

from hindlog.web.pages import diagnostics, home, search, sessions

ROUTES = [
    (r"^/$", home.home),
    (r"^/search$", search.search),
    (r"^/sessions$", sessions.sessions),
    (r"^/diagnostics$", diagnostics.diagnostics),
]
