"""How the plugin reaches KIMO."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

# KIMO itself refuses a shorter KIMO_JWT_SECRET.
MIN_SECRET_LENGTH = 16


class InvalidSettingError(ValueError):
    """The message is for the admin who typed the setting."""


@dataclass(frozen=True)
class Settings:
    url: str = ""
    secret: str = field(default="", repr=False)
    # Where an admin's browser finds the gateway, if `url` works only from CTFd's server.
    console_url: str = ""
    stop_on_solve: bool = True


def parse_url(text: str, label: str) -> str:
    """Returns the gateway's base URL. A link to the console or to the API, as people copy it, gives the same."""
    try:
        parts = urlsplit(text.strip())
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or parts.username is not None or not re.fullmatch(r"[!-~]+", text.strip()):
        raise InvalidSettingError(f"{label} must be a URL such as https://kimo.example, with no user name.")
    return f"{parts.scheme}://{parts.netloc}{re.sub(r'(/api/v1)?/*$', '', parts.path)}"


def parse_secret(text: str) -> str:
    secret = text.strip()
    if len(secret) < MIN_SECRET_LENGTH:
        raise InvalidSettingError(f"The secret is KIMO_JWT_SECRET, which has at least {MIN_SECRET_LENGTH} characters.")
    return secret
