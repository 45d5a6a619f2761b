"""Keeps the plugin's settings in CTFd's configuration, where environment variables can override them."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, replace

from CTFd.utils import get_config, set_config

from ..core.settings import Settings, parse_secret, parse_url

# One JSON text, because CTFd would turn a secret that has only digits into a number.
CONFIG_KEY = "kimo_settings"


def load_stored_settings() -> Settings:
    return Settings(**json.loads(get_config(CONFIG_KEY) or "{}"))


def save_settings(settings: Settings) -> None:
    set_config(CONFIG_KEY, json.dumps(asdict(settings)))


def settings_from_environment() -> dict[str, str]:
    url, secret = os.environ.get("KIMO_URL"), os.environ.get("KIMO_JWT_SECRET")
    return {
        **({"url": parse_url(url, "KIMO_URL")} if url else {}),
        **({"secret": parse_secret(secret)} if secret else {}),
    }


def load_settings() -> Settings:
    stored, given = load_stored_settings(), settings_from_environment()
    return replace(stored, url=given.get("url", stored.url), secret=given.get("secret", stored.secret))
