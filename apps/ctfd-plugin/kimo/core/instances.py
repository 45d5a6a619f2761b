"""What a player does with the instance of one challenge."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .access import Action, Challenge, Event, Player, check_access, claims_of
from .gateway import ADMIN_CLAIMS, Gateway, Json, RefusalError
from .settings import Settings

ENDED_PHASES = ("Failed", "Expired", "Terminating")
# The method, and the path below the instance's own.
ROUTES: Mapping[Action, tuple[str, str]] = {"extend": ("PATCH", "/extend"), "reset": ("POST", "/reset")}


@dataclass(frozen=True)
class QuotaHolder:
    """An instance that takes a place in the team's quota."""

    template: str
    # The teammate who alone can stop it, if it is that player's own.
    teammate: str | None


class QuotaExceededError(RefusalError):
    def __init__(self, holders: list[QuotaHolder]) -> None:
        super().__init__("Your team runs as many instances as it may. Stop one of them first.", "quota_exceeded")
        self.holders = holders


def is_live(instance: Json) -> bool:
    return instance["phase"] not in ENDED_PHASES


def act(action: Action, player: Player, challenge: Challenge, event: Event, settings: Settings) -> Json | None:
    """Does the action if CTFd's rules allow it, and returns the instance as it then is. It never waits for a start."""
    check_access(action, player, challenge, event, time.time())
    gateway = Gateway(settings, claims_of(player, challenge, event))
    if action == "start":
        return _start(gateway, player, challenge, settings)
    instance = _find(gateway, player, challenge)
    if action == "read":
        return instance
    if action == "stop":
        if instance:
            _stop(gateway, instance)
        return None
    if not instance:
        raise RefusalError("The instance has ended. Start a new one.", "instance_ended")
    method, path = ROUTES[action]
    return gateway.request(method, f"/instances/{instance['name']}{path}")


def stop_all(settings: Settings, instances: Iterable[Json]) -> None:
    for instance in instances:
        _stop(Gateway(settings, ADMIN_CLAIMS), instance)


def list_live(settings: Settings, **filters: str) -> list[Json]:
    """Lists the live instances of all teams. The filters are `team` and `challenge`, which names a template."""
    return list(filter(is_live, Gateway(settings, ADMIN_CLAIMS).list_items("/instances", **filters)))


def list_per_player_templates(settings: Settings) -> set[str]:
    templates = Gateway(settings, ADMIN_CLAIMS).list_items("/templates")
    return {template["name"] for template in templates if template["instanceMode"] == "perPlayer"}


def _find(gateway: Gateway, player: Player, challenge: Challenge) -> Json | None:
    """The live instance, or else the last one while KIMO still shows how it ended."""
    # An admin's list would hold every team's instances, and a player's must include a shared one.
    owner = {"team": player.team} if player.is_admin else {}
    instances = gateway.list_items("/instances", challenge=challenge.template, **owner)
    return next(filter(is_live, instances), instances[-1] if instances else None)


def _start(gateway: Gateway, player: Player, challenge: Challenge, settings: Settings) -> Json:
    try:
        return gateway.request("POST", "/instances", {"template": challenge.template, "preview": player.is_admin})
    except RefusalError as refusal:
        # The token knows one template, so KIMO's refusal cannot name the team's other instances.
        if refusal.code == "quota_exceeded":
            raise QuotaExceededError(_list_quota_holders(player, settings)) from refusal
        raise


def _list_quota_holders(player: Player, settings: Settings) -> list[QuotaHolder]:
    per_player = list_per_player_templates(settings)

    def teammate_of(instance: Json) -> str | None:
        is_teammates = instance["template"] in per_player and instance["player"] != str(player.id)
        return (instance["playerName"] or instance["player"]) if is_teammates else None

    return [QuotaHolder(each["template"], teammate_of(each)) for each in list_live(settings, team=player.team)]


def _stop(gateway: Gateway, instance: Json) -> None:
    try:
        gateway.request("DELETE", f"/instances/{instance['name']}")
    except RefusalError as refusal:
        if refusal.code != "not_found":
            raise
