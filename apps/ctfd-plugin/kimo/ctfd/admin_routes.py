"""The plugin's page in CTFd's admin panel, and what its forms do."""

from __future__ import annotations

import time
from typing import Any

from CTFd.cache import clear_challenges, clear_standings
from CTFd.models import db
from CTFd.utils.decorators import admins_only
from CTFd.utils.helpers import error_for, get_errors, get_infos, info_for
from CTFd.utils.modes import get_model
from flask import Blueprint, redirect, render_template, request, url_for

from ..core.challenge_fields import NewChallengeOptions, fields_to_create, fields_to_update
from ..core.flags import list_shared_flags
from ..core.gateway import ADMIN_CLAIMS, Gateway, Json, UnavailableError
from ..core.instances import stop_all
from ..core.settings import InvalidSettingError, Settings, parse_secret, parse_url
from ..core.tokens import sign_token
from .ban_hook import find_banned_instances
from .challenge_type import KimoChallengeType
from .model import KimoChallenge
from .request_state import current_player
from .stored_settings import load_settings, load_stored_settings, save_settings, settings_from_environment

admin_routes = Blueprint("kimo_admin", __name__, url_prefix="/admin/kimo")

PAGE = "kimo_admin.show_page"
CONSOLE_SESSION_SECONDS = 8 * 3600


@admin_routes.app_template_global()
def kimo_templates() -> list[Json] | None:
    """For the lists in a challenge's forms. None while KIMO does not answer."""
    try:
        return _list_templates()
    except UnavailableError:
        return None


@admin_routes.errorhandler(InvalidSettingError)
@admin_routes.errorhandler(UnavailableError)
def show_error(error: Exception) -> Any:
    error_for(PAGE, error.cause if isinstance(error, UnavailableError) else str(error))
    return redirect(url_for(PAGE))


@admin_routes.get("")
@admins_only
def show_page() -> Any:
    settings = load_settings()
    try:
        state = {
            "templates": _list_templates(),
            "shared_flags": list_shared_flags(settings),
            "banned_instances": find_banned_instances(),
        }
        problem = None
    except UnavailableError as error:
        state, problem = {}, error.cause
    account = get_model()
    return render_template(
        "plugins/kimo/templates/admin.html",
        **state,
        problem=problem,
        settings=settings,
        from_environment=set(settings_from_environment()),
        challenges={challenge.template: challenge for challenge in KimoChallenge.query},
        account_names={str(id): name for id, name in db.session.query(account.id, account.name)},
        infos=get_infos(),
        errors=get_errors(),
    )


@admin_routes.post("/settings")
@admins_only
def update_settings() -> Any:
    form, stored = request.form, load_stored_settings()
    url, secret, console_url = (form.get(name, "").strip() for name in ("url", "secret", "console_url"))
    save_settings(
        Settings(
            url=parse_url(url, "The gateway's URL") if url else stored.url,
            secret=parse_secret(secret) if secret else stored.secret,
            console_url=console_url and parse_url(console_url, "The console's URL"),
            stop_on_solve="stop_on_solve" in form,
        )
    )
    return _done("The settings are saved.")


@admin_routes.post("/sync")
@admins_only
def sync_challenges() -> Any:
    options = NewChallengeOptions(
        is_visible="visible" in request.form,
        minimum=_read_number("minimum", "The minimum"),
        solves_to_minimum=_read_number("decay", "The number of solves") or 1,
    )
    existing = {challenge.template: challenge for challenge in KimoChallenge.query}
    templates = _list_templates()
    for template in templates:
        challenge = existing.get(template["name"])
        if challenge:
            for field, value in fields_to_update(template, challenge.initial, challenge.minimum).items():
                setattr(challenge, field, value)
            KimoChallengeType.calculate_value(challenge)
        else:
            db.session.add(KimoChallenge(**fields_to_create(template, options)))
    db.session.commit()
    clear_challenges()
    clear_standings()
    created = sum(template["name"] not in existing for template in templates)
    return _done(f"Challenges created: {created}. Updated: {len(templates) - created}.")


@admin_routes.post("/stop-banned")
@admins_only
def stop_banned() -> Any:
    stop_all(load_settings(), find_banned_instances())
    return _done("The instances of banned accounts are stopped.")


@admin_routes.get("/console")
@admins_only
def open_console() -> Any:
    """Browsers send the part after # to no server, and the console removes it from the address bar."""
    settings, admin = load_settings(), current_player()
    claims = {"sub": str(admin.id), "name": admin.name, "team": admin.team, "admin": True}
    token = sign_token(settings.secret, claims, int(time.time()) + CONSOLE_SESSION_SECONDS)
    return redirect(f"{settings.console_url or settings.url}/#token={token}")


def _list_templates() -> list[Json]:
    return Gateway(load_settings(), ADMIN_CLAIMS).list_items("/admin/templates")


def _read_number(field: str, label: str) -> int | None:
    text = request.form.get(field, "").strip()
    if text and not (text.isascii() and text.isdigit() and len(text) <= 9):
        raise InvalidSettingError(f"{label} must be a whole number.")
    return int(text) if text else None


def _done(message: str) -> Any:
    info_for(PAGE, message)
    return redirect(url_for(PAGE))
