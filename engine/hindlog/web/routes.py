"""Hindlog's own pages. They take precedence over Datasette's."""

from hindlog.web.pages import context, diagnostics, home, prompt, reader, search, sessions

ROUTES = [
    (r"^/$", home.home),
    (r"^/search$", search.search),
    (r"^/sessions$", sessions.sessions),
    (r"^/session/(?P<name>[^/]+)$", reader.reader),
    (r"^/session/(?P<name>[^/]+)/summaries$", reader.summaries),
    (r"^/session/(?P<name>[^/]+)/context$", context.context),
    (r"^/session/(?P<name>[^/]+)/lost/(?P<seq>[0-9]{1,9})$", context.lost),
    (r"^/part$", reader.part),
    (r"^/session/(?P<name>[^/]+)/prompt$", prompt.requests),
    (r"^/session/(?P<name>[^/]+)/prompt/(?P<number>[0-9]{1,9})$", prompt.request),
    (r"^/session/(?P<name>[^/]+)/prompt/(?P<number>[0-9]{1,9})/tools\.json$", prompt.tools),
    (r"^/diagnostics$", diagnostics.diagnostics),
]
