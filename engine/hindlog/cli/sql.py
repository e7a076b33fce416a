from math import inf

import click

from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import json_option
from hindlog.cli.output import print_json, print_table


@click.command()
@click.argument("query")
@json_option
def sql(query: str, as_json: bool) -> None:
    """Run read-only SQL on the archive. The views `messages` and `usage` are the easy way in.

    \b
    Example:
      hindlog sql "select surface, count(*) from messages group by 1"
    """
    with fresh_archive() as archive:
        result = archive.sql(query)
    if as_json:
        # JSON has no infinity.
        rows = [[None if cell in (inf, -inf) else cell for cell in row] for row in result.rows]
        print_json({"columns": result.columns, "rows": rows})
    else:
        print_table(result.columns, result.rows)
