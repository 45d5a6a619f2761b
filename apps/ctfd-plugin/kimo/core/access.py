"""CTFd's rules on who may do what with a challenge's instance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .gateway import RefusalError

Action = Literal["read", "start", "extend", "reset", "stop"]


@dataclass(frozen=True)
class Event:
    """Times are in Unix seconds, and None where CTFd has none."""

    start: int | None = None
    end: int | None = None
    is_paused: bool = False
    shows_challenges_to_players: bool = True


@dataclass(frozen=True)
class Player:
    id: int
    name: str
    # The team, or in user mode the user. None for a user who has yet to join a team.
    account_id: int | None
    account_name: str = ""
    is_admin: bool = False
    is_banned: bool = False
    must_verify_email: bool = False

    @property
    def team(self) -> str:
        """The player's team in KIMO. An admin's previews are kept apart from every real team."""
        return f"ctfd-admin-{self.id}" if self.is_admin else str(self.account_id)


@dataclass(frozen=True)
class Challenge:
    template: str
    is_visible: bool = True
    has_unsolved_prerequisite: bool = False


def check_access(action: Action, player: Player, challenge: Challenge, event: Event, now: float) -> None:
    """Raises a RefusalError unless the player may do this. An admin may always, to test a challenge."""
    if player.is_banned:
        raise RefusalError("You or your team are banned.")
    if player.is_admin:
        return
    if player.account_id is None:
        raise RefusalError("Join a team first.")
    # A team may always free a place in its quota, even if the challenge has been hidden since.
    if action == "stop":
        return
    if player.must_verify_email:
        raise RefusalError("Confirm your email address first.")
    if event.start and now < event.start:
        raise RefusalError("The event has not started yet.")
    if not event.shows_challenges_to_players or not challenge.is_visible or challenge.has_unsolved_prerequisite:
        raise challenge_not_found()
    if event.end and now >= event.end:
        raise RefusalError("The event has ended.")
    if event.is_paused and action != "read":
        raise RefusalError("The event is paused.")


def challenge_not_found() -> RefusalError:
    """A hidden challenge and a missing one get the same answer."""
    return RefusalError("There is no such challenge, or it is not open to you.", "not_found")


def claims_of(player: Player, challenge: Challenge, event: Event) -> dict[str, object]:
    """The claims of a token that lets the player use this one challenge, until the event ends."""
    claims: dict[str, object] = {
        "sub": str(player.id),
        "name": player.name,
        "team": player.team,
        "team_name": player.name if player.is_admin else player.account_name,
        "templates": [challenge.template],
        "skip_pow": True,
    }
    return {**claims, "admin": True} if player.is_admin else {**claims, "not_after": event.end}
