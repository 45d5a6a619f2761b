"""Stops a team's or a user's instances when an admin bans them."""

from __future__ import annotations

from typing import Any

from CTFd.models import Teams, Users, db
from CTFd.utils.config import is_teams_mode
from flask import current_app, request

from ..core.bans import list_banned_instances
from ..core.gateway import Json, RefusalError
from ..core.instances import stop_all
from .stored_settings import load_settings


def find_banned_instances(**filters: str) -> list[Json]:
    users = {each for (each,) in db.session.query(Users.id).filter_by(banned=True)}
    accounts = {each for (each,) in db.session.query(Teams.id).filter_by(banned=True)} if is_teams_mode() else users
    return list_banned_instances(load_settings(), accounts, users, **filters)


def stop_instances_after_ban(response: Any) -> Any:
    """CTFd has no hook for a ban, so this looks at every edit of a team or a user."""
    account_id = _edited_account_id() if request.method == "PATCH" and response.status_code == 200 else None
    if account_id is not None:
        try:
            stop_all(load_settings(), find_banned_instances(team=str(account_id)))
        except RefusalError as refusal:
            # The ban itself stands. The plugin's page offers to stop what is left.
            current_app.logger.warning("KIMO: cannot stop the instances of the account %s: %s", account_id, refusal)
    return response


def _edited_account_id() -> int | None:
    if request.endpoint == "api.teams_team_public":
        return int(request.view_args["team_id"])
    if request.endpoint == "api.users_user_public":
        account_id: int | None = Users.query.filter_by(id=request.view_args["user_id"]).one().account_id
        return account_id
    return None
