"""KIMO's plugin for CTFd. `core` holds the rules and imports nothing of CTFd; `ctfd` connects them to it."""

from typing import Any


def load(app: Any) -> None:
    """CTFd calls this at its start."""
    # Imported late, so that `core` can be imported without CTFd.
    from .ctfd.register import register

    register(app)
