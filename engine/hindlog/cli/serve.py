from contextlib import suppress

import click

from hindlog.cli.opening import fresh_archive


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
def serve(port: int) -> None:
    """Browse the archive, read-only and from this machine only. Open the link that is printed.

    \b
    Example:
      hindlog serve --port 8001
    """
    from hindlog.web.server import listen, run

    with suppress(KeyboardInterrupt), listen(port) as listener:
        with fresh_archive() as archive:
            path = archive.path
        run(path, listener, lambda link: click.echo(f"Open {link} (Ctrl-C stops the server)"))
