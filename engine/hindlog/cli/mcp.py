from contextlib import suppress

import click

from hindlog.cli.options import home_option
from hindlog.paths import absolute, hindlog_home
from hindlog.vocabulary import WIRED_AGENTS


@click.command()
@click.option("--agent", type=click.Choice(WIRED_AGENTS), help="Who calls. Default: told from each call.")
@click.option(
    "--project", type=click.Path(), metavar="DIR", help="For a host that does not say where it works."
)
@home_option
def mcp(agent: str | None, project: str | None, home: str | None) -> None:
    """Serve the recall and memory tools over MCP, on standard input and output.

    \b
    Example:
      hindlog mcp --project ~/work/shop
    """
    from hindlog.integrations.mcp_server import serve

    with suppress(KeyboardInterrupt):
        serve(hindlog_home(home), agent, absolute(project) if project else None)
