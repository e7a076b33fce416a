from contextlib import suppress

from datasette import Response

from hindlog.config_editing import ConfigFile, as_toml
from hindlog.doctor import run_checks
from hindlog.errors import ConfigError
from hindlog.integrations.setup.agents import wiring_checks
from hindlog.web.rendering import Visit, page


@page
def diagnostics(visit: Visit) -> Response:
    home, settings = visit.archive.home, []
    with suppress(ConfigError):  # One of the checks reports it.
        settings = ConfigFile(home).show()
    checks = [*run_checks(home, thorough=False), *wiring_checks(home)]
    return visit.render("diagnostics.html", checks=checks, settings=settings, as_toml=as_toml, home=home)
