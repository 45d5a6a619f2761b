"""Asks KIMO about flags."""

from __future__ import annotations

from typing import Literal

from .gateway import ADMIN_CLAIMS, Gateway, Json, RefusalError, UnavailableError
from .settings import Settings

Verdict = Literal["correct", "incorrect", "shared"]
# KIMO refuses a longer submission, so no flag is that long.
MAX_FLAG_BYTES = 16_384


def verify_flag(settings: Settings, template: str, team: str, submission: str) -> Verdict:
    """Raises UnavailableError if KIMO cannot judge. Teammates solve together, so no player is named."""
    flag = submission.strip()
    if len(flag.encode(errors="replace")) > MAX_FLAG_BYTES:
        return "incorrect"
    body = {"template": template, "team": team, "flag": flag}
    try:
        verdict: Verdict = Gateway(settings, ADMIN_CLAIMS).request("POST", "/admin/flags/verify", body)["result"]
    except UnavailableError:
        raise
    except RefusalError as refusal:
        if refusal.code == "payload_too_large":
            return "incorrect"
        raise UnavailableError(f"KIMO cannot judge flags of {template}: {refusal}") from refusal
    return verdict


def check_can_verify(settings: Settings) -> None:
    """Raises UnavailableError unless the parts of KIMO that judge a flag answer now."""
    gateway = Gateway(settings, ADMIN_CLAIMS)
    gateway.request("GET", "/me")
    if not all(gateway.request("GET", "/health")["checks"].values()):
        raise UnavailableError("KIMO reports that a part of it is down.")


def list_shared_flags(settings: Settings) -> list[Json]:
    """Newest first."""
    shared = Gateway(settings, ADMIN_CLAIMS).list_items("/admin/shared-flags")
    return sorted(shared, key=lambda each: str(each["time"]), reverse=True)
