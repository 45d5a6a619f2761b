"""The challenge type `kimo`: its forms, and how it judges a submission."""

from __future__ import annotations

from typing import Any

from CTFd.exceptions.challenges import ChallengeCreateException, ChallengeUpdateException
from CTFd.plugins.dynamic_challenges import DynamicValueChallenge
from CTFd.utils.user import authed
from flask import current_app, request
from werkzeug.exceptions import ServiceUnavailable

from ..core.flags import check_can_verify, verify_flag
from ..core.gateway import ADMIN_CLAIMS, Gateway, Json, RefusalError, UnavailableError
from ..core.instances import list_live, stop_all
from .model import KimoChallenge
from .request_state import current_player
from .stored_settings import load_settings

MESSAGES = {"correct": "Correct", "incorrect": "Incorrect", "shared": "This flag was not given to your team."}
# CTFd's page counts every other status as a spent attempt.
NOT_JUDGED = {
    "success": True,
    "data": {"status": "ratelimited", "message": "Flags cannot be checked right now. This cost no attempt. Try again."},
}


class KimoChallengeType(DynamicValueChallenge):
    id = "kimo"
    name = "kimo"
    templates = {
        "create": "/plugins/kimo/templates/create.html",
        "update": "/plugins/kimo/templates/update.html",
        # CTFd 3.7's older theme also downloads this file, and shows no dialog if that fails.
        "view": "/plugins/kimo/assets/view.html",
    }
    challenge_model = KimoChallenge

    @classmethod
    def create(cls, request: Any) -> KimoChallenge:
        problem = _why_template_is_unusable(_body_of(request).get("template"))
        if problem:
            raise ChallengeCreateException(problem)
        challenge: KimoChallenge = super().create(request)
        return challenge

    @classmethod
    def read(cls, challenge: KimoChallenge) -> Json:
        is_admin = authed() and current_player().is_admin
        return {**super().read(challenge), **({"template": challenge.template} if is_admin else {})}

    @classmethod
    def update(cls, challenge: KimoChallenge, request: Any) -> KimoChallenge:
        before = challenge.template
        after = _body_of(request).get("template", before)
        problem = after != before and _why_template_is_unusable(after)
        if problem:
            raise ChallengeUpdateException(problem)
        updated: KimoChallenge = super().update(challenge, request)
        if after != before:
            _stop_instances(challenge=before)
        return updated

    @classmethod
    def delete(cls, challenge: KimoChallenge) -> None:
        template = challenge.template
        super().delete(challenge)
        _stop_instances(challenge=template)

    @classmethod
    def attempt(cls, challenge: KimoChallenge, request: Any) -> Any:
        """A flag that an admin has added in CTFd counts beside KIMO's."""
        own_result = super().attempt(challenge, request) if challenge.flags else (False, MESSAGES["incorrect"])
        is_correct, _ = own_result
        if is_correct:
            return own_result
        submission = _body_of(request)["submission"]
        try:
            verdict = verify_flag(load_settings(), challenge.template, current_player().team, submission)
        except UnavailableError as error:
            current_app.logger.warning("KIMO: %s", error.cause)
            # CTFd records a failure for anything that is returned, and sends an exception's `data` as the reply.
            not_judged = ServiceUnavailable()
            not_judged.data = NOT_JUDGED
            raise not_judged from None
        return own_result if verdict == "incorrect" else (verdict == "correct", MESSAGES[verdict])

    @classmethod
    def solve(cls, user: Any, team: Any, challenge: KimoChallenge, request: Any) -> None:
        super().solve(user, team, challenge, request)
        if load_settings().stop_on_solve:
            _stop_instances(challenge=challenge.template, team=current_player().team)


def refuse_attempt_during_outage() -> tuple[Json, int] | None:
    """CTFd 3.8 holds an attempt against a limit for a minute even if it was not judged, so an outage is found first."""
    if request.endpoint != "api.challenges_challenge_attempt" or request.method != "POST" or not authed():
        return None
    challenge = KimoChallenge.query.filter_by(id=str(_body_of(request).get("challenge_id")), state="visible").first()
    try:
        if challenge and challenge.max_attempts:
            check_can_verify(load_settings())
    except UnavailableError as error:
        current_app.logger.warning("KIMO: %s", error.cause)
        return NOT_JUDGED, 503
    return None


def _body_of(request: Any) -> Json:
    body = request.form or request.get_json(silent=True)
    return body if isinstance(body, dict) else {}


def _why_template_is_unusable(template: object) -> str | None:
    """CTFd shows these messages as HTML, so they quote nothing."""
    try:
        names = [each["name"] for each in Gateway(load_settings(), ADMIN_CLAIMS).list_items("/templates")]
    except UnavailableError:
        return "KIMO does not answer. See why under Plugins, KIMO."
    if template not in names:
        return "Choose one of the templates that KIMO has."
    other = KimoChallenge.query.filter_by(template=template).first()
    return f"Challenge {other.id} uses this template, and the two would share instances and flags." if other else None


def _stop_instances(**filters: str) -> None:
    """A failure must not undo a solve or an edit. The instances then expire by themselves."""
    settings = load_settings()
    try:
        stop_all(settings, (each for each in list_live(settings, **filters) if each["team"] is not None))
    except RefusalError as refusal:
        current_app.logger.warning("KIMO: cannot stop the instances of %s: %s", filters, refusal)
