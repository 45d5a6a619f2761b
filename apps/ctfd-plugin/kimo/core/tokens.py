"""Signs the JWTs that KIMO's generic backend accepts."""

from __future__ import annotations

import base64
import hashlib
import hmac
import json
from collections.abc import Mapping


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def sign_token(secret: str, claims: Mapping[str, object], expires_at: int) -> str:
    parts = ({"alg": "HS256", "typ": "JWT"}, {**claims, "aud": "kimo", "exp": expires_at})
    message = ".".join(_encode(json.dumps(part).encode()) for part in parts)
    return f"{message}.{_encode(hmac.digest(secret.encode(), message.encode(), hashlib.sha256))}"
