"""The fields of the CTFd challenge that a KIMO template describes."""

from __future__ import annotations

from dataclasses import dataclass

from .gateway import Json

# The length of CTFd's columns for a name and a category.
MAX_NAME_LENGTH = 80
DEFAULT_POINTS = 100


@dataclass(frozen=True)
class NewChallengeOptions:
    is_visible: bool = False
    # Without a minimum, a challenge keeps its points however many teams solve it.
    minimum: int | None = None
    solves_to_minimum: int = 1


def fields_to_create(template: Json, options: NewChallengeOptions) -> Json:
    points = DEFAULT_POINTS if template["points"] is None else template["points"]
    return {
        "description": "",
        "category": "",
        **_texts_of(template),
        "template": template["name"],
        "state": "visible" if options.is_visible else "hidden",
        "function": "logarithmic",
        "initial": points,
        "minimum": points if options.minimum is None else min(points, options.minimum),
        "decay": options.solves_to_minimum,
    }


def fields_to_update(template: Json, initial: int, minimum: int) -> Json:
    """Only what the template says is taken over. A challenge with fixed points keeps them fixed."""
    points = template["points"]
    if points is None:
        return _texts_of(template)
    return {**_texts_of(template), "initial": points, "minimum": points if minimum == initial else min(points, minimum)}


def _texts_of(template: Json) -> Json:
    texts = {
        "name": template["displayName"][:MAX_NAME_LENGTH],
        "description": template["description"],
        "category": (template["category"] or "")[:MAX_NAME_LENGTH],
    }
    return {field: text for field, text in texts.items() if text}
