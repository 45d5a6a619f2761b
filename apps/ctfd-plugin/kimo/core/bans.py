"""Which instances a ban ends."""

from __future__ import annotations

from collections.abc import Set

from .gateway import Json
from .instances import list_live, list_per_player_templates
from .settings import Settings


def list_banned_instances(settings: Settings, accounts: Set[int], users: Set[int], **filters: str) -> list[Json]:
    """A banned account loses all its instances. A banned member of a team loses only those that are theirs alone."""
    if not accounts and not users:
        return []
    teams, players = {str(each) for each in accounts}, {str(each) for each in users}
    per_player = list_per_player_templates(settings)
    return [
        instance
        for instance in list_live(settings, **filters)
        if instance["team"] in teams or (instance["player"] in players and instance["template"] in per_player)
    ]
