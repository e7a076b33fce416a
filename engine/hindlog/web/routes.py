"""Hindlog's own pages. They take precedence over Datasette's."""

from hindlog.web.pages import context, diagnostics, home, memory, prompt, reader, search, sessions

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
    (r"^/memory$", memory.queue),
    (r"^/memory/proposal/(?P<id>[^/]+)$", memory.proposal),
    (r"^/memory/budgets$", memory.budgets),
    (r"^/memory/history$", memory.history),
    (r"^/memory/removed$", memory.removed),
    (r"^/memory/costs$", memory.costs),
    (r"^/diagnostics$", diagnostics.diagnostics),
]
