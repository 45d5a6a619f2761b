"""A client for the REST API of KIMO's gateway."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from .settings import Settings
from .tokens import sign_token

# No request waits for an instance, so this is reached only when KIMO is in trouble.
TIMEOUT_SECONDS = 10
# A token never leaves CTFd's server. Its lifetime only has to cover the difference between two clocks.
TOKEN_MINUTES = 5
ADMIN_CLAIMS = {"sub": "ctfd", "admin": True}

Json = dict[str, Any]


class RefusalError(Exception):
    """KIMO, or a rule of CTFd, says no. The message is for players."""

    def __init__(self, message: str, code: str = "forbidden") -> None:
        super().__init__(message)
        self.code = code


class UnavailableError(RefusalError):
    """KIMO gave no answer about the request. `cause` is for admins, because it may hold an address."""

    def __init__(self, cause: str) -> None:
        super().__init__("The challenge servers do not answer right now. Try again in a moment.", "unavailable")
        self.cause = cause


class Gateway:
    """Calls the gateway as the caller whom the claims describe. Every failure is a RefusalError."""

    def __init__(self, settings: Settings, claims: Mapping[str, object]) -> None:
        self._settings = settings
        self._claims = claims

    def list_items(self, path: str, **query: str) -> list[Json]:
        return list(self.request("GET", f"{path}?{urlencode(query)}")["items"])

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        status, reply = self._send(method, path, body)
        if status == 401:
            raise UnavailableError(
                f"KIMO refuses the plugin's token: {reply.get('detail')} KIMO_BACKEND must be generic, "
                "the secret must be KIMO_JWT_SECRET, and the two clocks must agree."
            )
        if status >= 500:
            raise UnavailableError(f"KIMO answered {status}: {reply.get('detail')}")
        # The plugin reads only routes that every gateway has, so this is another server, such as KIMO's adapter.
        if status == 404 and method == "GET":
            raise UnavailableError(f"{self._settings.url} is not the address of KIMO's gateway.")
        if status >= 300:
            raise RefusalError(reply["detail"], reply["code"])
        return reply

    def _send(self, method: str, path: str, body: Json | None) -> tuple[int, Json]:
        if not self._settings.url or not self._settings.secret:
            raise UnavailableError("The plugin has no URL or no secret yet.")
        url = urlsplit(self._settings.url)
        # Within one minute the token stays the same, so the gateway can reuse its check of it.
        token = sign_token(self._settings.secret, self._claims, (int(time.time()) // 60 + TOKEN_MINUTES) * 60)
        headers = {"Authorization": f"Bearer {token}", **({"Content-Type": "application/json"} if body else {})}
        connection_type = HTTPSConnection if url.scheme == "https" else HTTPConnection
        try:
            with closing(connection_type(url.netloc, timeout=TIMEOUT_SECONDS)) as connection:
                connection.request(method, f"{url.path}/api/v1{path}", json.dumps(body) if body else None, headers)
                response = connection.getresponse()
                text = response.read()
        except (OSError, HTTPException) as error:
            raise UnavailableError(f"Cannot reach {self._settings.url}: {error}") from error
        return response.status, self._parse(response.status, text)

    def _parse(self, status: int, text: bytes) -> Json:
        """A proxy's error page, or another service's answer, says nothing about the request."""
        try:
            reply = {} if status == 204 else json.loads(text)
        except ValueError:
            reply = None
        if not isinstance(reply, dict) or (status >= 300 and not {"code", "detail"} <= reply.keys()):
            raise UnavailableError(f"{self._settings.url} answered {status}, and not as KIMO's gateway does.")
        return reply
