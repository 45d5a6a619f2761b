"""Reads what the rules need to know from CTFd."""

from __future__ import annotations

from CTFd.models import Challenges, Solves, db
from CTFd.utils import get_config
from CTFd.utils.config import is_teams_mode
from CTFd.utils.dates import ctf_paused
from CTFd.utils.user import get_current_user

from ..core.access import Challenge, Event, Player
from .model import KimoChallenge


def current_event() -> Event:
    return Event(
        start=int(get_config("start") or 0) or None,
        end=int(get_config("end") or 0) or None,
        is_paused=ctf_paused(),
        shows_challenges_to_players=get_config("challenge_visibility") != "admins",
    )


def current_player() -> Player:
    """CTFd applies bans only to sessions, so a request with an access token is checked here."""
    user = get_current_user()
    account = user.team if is_teams_mode() else user
    is_admin = user.type == "admin"
    return Player(
        id=user.id,
        name=user.name,
        account_id=account.id if account else None,
        account_name=account.name if account else "",
        is_admin=is_admin,
        is_banned=bool(user.banned or (account and account.banned)),
        must_verify_email=bool(get_config("verify_emails")) and not user.verified,
    )


def challenge_for(player: Player, challenge: KimoChallenge) -> Challenge:
    return Challenge(
        template=challenge.template,
        is_visible=challenge.state not in ("hidden", "locked"),
        has_unsolved_prerequisite=_has_unsolved_prerequisite(player, challenge),
    )


def _has_unsolved_prerequisite(player: Player, challenge: KimoChallenge) -> bool:
    """As in CTFd, a prerequisite that has been deleted does not count."""
    required = (challenge.requirements or {}).get("prerequisites")
    if not required:
        return False
    solved = {each for (each,) in db.session.query(Solves.challenge_id).filter(Solves.account_id == player.account_id)}
    return any(each not in solved for (each,) in db.session.query(Challenges.id).filter(Challenges.id.in_(required)))
