"""Markdown from a log as inert HTML: no raw HTML, no images, and only web and mail links."""

import re
from contextvars import ContextVar
from time import thread_time

from markdown_it import MarkdownIt
from markupsafe import Markup

_LONGEST = 200_000
_SECONDS_PER_PAGE = 0.5
# What the parser is slow on, or multiplies, when a text holds a great deal of it.
_COSTLY = {"[": 1000, "<": 2000, "|": 6000, "&": 2000}
_MAYBE_MARKUP = re.compile(r"[\\`*\[<&|~#\r\0]|(?<![^\W_])_|^(?:[ \t>+=-]|\d+[.)])", re.MULTILINE)
_PARAGRAPH_BREAK = re.compile(r"\n{2,}")

# Each page runs in a copy of the context, so each starts from zero.
_spent = ContextVar("spent", default=0.0)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


# Without its rule an image is a link. Definitions stay text, because they would vanish from the page.
_parser = _Parser("js-default", {"breaks": True, "maxNesting": 12}).disable(["image", "reference"])


def markdown(text: str) -> Markup:
    """A text that would take too long is shown as it was written."""
    if not _MAYBE_MARKUP.search(text):
        paragraphs = (
            Markup("<br>\n").join(each.split("\n")) for each in _PARAGRAPH_BREAK.split(text.strip())
        )
        return Markup().join(Markup("<p>%s</p>\n") % each for each in paragraphs)
    costly = len(text) > _LONGEST or any(text.count(sign) > most for sign, most in _COSTLY.items())
    if costly or _spent.get() > _SECONDS_PER_PAGE:
        return Markup('<p class="verbatim">%s</p>') % text
    started = thread_time()
    html = _parser.render(text)
    _spent.set(_spent.get() + thread_time() - started)
    # The text's own `<` is escaped by now, so these are the parser's links.
    return Markup(html.replace("<a href=", '<a rel="noreferrer" href='))
