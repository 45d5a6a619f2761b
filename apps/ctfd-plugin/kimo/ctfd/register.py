"""Adds the plugin's parts to CTFd."""

from typing import Any

from CTFd.plugins import register_plugin_assets_directory, register_plugin_script, register_plugin_stylesheet
from CTFd.plugins.challenges import CHALLENGE_CLASSES
from CTFd.plugins.migrations import upgrade

from .admin_routes import admin_routes
from .ban_hook import stop_instances_after_ban
from .challenge_type import KimoChallengeType, refuse_attempt_during_outage
from .player_routes import player_routes
from .stored_settings import settings_from_environment


def register(app: Any) -> None:
    if __name__ != "CTFd.plugins.kimo.ctfd.register":
        raise RuntimeError("KIMO's plugin must be in the folder CTFd/plugins/kimo, under that name.")
    # A wrong environment variable stops CTFd's start, with its name, and not a player's request.
    settings_from_environment()
    upgrade(plugin_name="kimo")
    CHALLENGE_CLASSES[KimoChallengeType.id] = KimoChallengeType
    app.register_blueprint(admin_routes)
    app.register_blueprint(player_routes)
    app.before_request(refuse_attempt_during_outage)
    app.after_request(stop_instances_after_ban)
    register_plugin_assets_directory(app, base_path="/plugins/kimo/assets/")
    # Below an APPLICATION_ROOT, CTFd puts its own slash in front.
    assets = "/plugins/kimo/assets" if app.config["APPLICATION_ROOT"] == "/" else "plugins/kimo/assets"
    register_plugin_script(f"{assets}/instance-panel.js")
    register_plugin_stylesheet(f"{assets}/instance-panel.css")
