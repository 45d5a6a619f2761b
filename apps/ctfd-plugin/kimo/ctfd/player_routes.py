"""The routes that the panel in a challenge's dialog calls."""

from __future__ import annotations

import time

from CTFd.utils.decorators import authed_only
from flask import Blueprint, current_app

from ..core.access import Action, challenge_not_found
from ..core.gateway import Json, RefusalError, UnavailableError
from ..core.instances import QuotaExceededError, QuotaHolder, act
from .model import KimoChallenge
from .request_state import challenge_for, current_event, current_player
from .stored_settings import load_settings

player_routes = Blueprint(
    "kimo_player", __name__, url_prefix="/plugins/kimo/challenges/<int(max=2147483647):challenge_id>"
)

STATUS_BY_CODE = {"forbidden": 403, "not_found": 404, "rate_limited": 429, "unavailable": 503}
# The rest of an instance names KIMO's own objects, which players have no use for.
SHOWN_FIELDS = ("phase", "message", "queuePosition", "asleep", "outdated", "expiresAt", "extendableFrom", "endpoints")


@player_routes.get("/instance")
@authed_only
def read_instance(challenge_id: int) -> tuple[Json, int]:
    return _respond(challenge_id, "read")


@player_routes.post("/<any(start, extend, reset, stop):action>")
@authed_only
def change_instance(challenge_id: int, action: Action) -> tuple[Json, int]:
    return _respond(challenge_id, action)


def _respond(challenge_id: int, action: Action) -> tuple[Json, int]:
    player = current_player()
    try:
        challenge = KimoChallenge.query.filter_by(id=challenge_id).first()
        if not challenge and action == "stop":
            # A hidden challenge can be stopped, so a missing one must not be told from it.
            return {"instance": None, "now": round(time.time() * 1000)}, 200
        if not challenge:
            raise challenge_not_found()
        instance = act(action, player, challenge_for(player, challenge), current_event(), load_settings())
    except RefusalError as refusal:
        return {"refusal": _describe(refusal, player.is_admin)}, STATUS_BY_CODE.get(refusal.code, 409)
    shown = instance and {**{field: instance.get(field) for field in SHOWN_FIELDS}, "shared": instance["team"] is None}
    return {"instance": shown, "now": round(time.time() * 1000)}, 200


def _describe(refusal: RefusalError, is_admin: bool) -> Json:
    described: Json = {"code": refusal.code, "message": str(refusal)}
    if isinstance(refusal, QuotaExceededError):
        described["holders"] = [_describe_holder(holder) for holder in refusal.holders]
    if isinstance(refusal, UnavailableError):
        current_app.logger.warning("KIMO: %s", refusal.cause)
        described["message"] = refusal.cause if is_admin else str(refusal)
    return described


def _describe_holder(holder: QuotaHolder) -> Json:
    challenge = KimoChallenge.query.filter_by(template=holder.template).first()
    return {
        "challengeId": challenge and challenge.id,
        "name": challenge.name if challenge else "A challenge that is no longer listed",
        "teammate": holder.teammate,
    }
