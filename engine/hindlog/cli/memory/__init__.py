"""`hindlog memory`: the steward's commands."""

import click

from hindlog.cli.lazy import LazyGroup

COMMANDS: dict[str, str] = {
    # Looking
    "status": "memory.status:status",
    "baseline": "memory.status:baseline",
    "rounds": "memory.rounds:rounds",
    "tokenizer": "memory.tokenizer:tokenizer",
    "audit": "memory.audit:audit",
    # Proposing
    "scan": "memory.audit:scan",
    "draft": "memory.draft:draft",
    "propose": "memory.proposals:propose",
    # Deciding
    "list": "memory.proposals:list_proposals",
    "show": "memory.proposals:show",
    "review": "memory.review:review",
    "approve": "memory.deciding:approve",
    "reject": "memory.deciding:reject",
    "restore": "memory.deciding:restore",
    "undo": "memory.deciding:undo",
    "history": "memory.history:history",
}


@click.group(cls=LazyGroup, places=COMMANDS)
def memory() -> None:
    """Keep the agents' memory files healthy, through proposals that you approve.

    \b
    Example:
      hindlog memory status
    """
