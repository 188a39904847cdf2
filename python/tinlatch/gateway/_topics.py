"""Devices' names as levels of a topic. Each name has one spelling, and each spelling one name."""

import re
from urllib.parse import quote, unquote

from .._errors import ArgumentError

# Separators, wildcards, the escape, what marks a special topic, and what brokers hang up on.
_NONCHARACTERS = "".join(chr(plane << 16 | low) for plane in range(17) for low in (0xFFFE, 0xFFFF))
_RESERVED = re.compile(f"[/+#%$\x00-\x1f\x7f-\x9f\ufdd0-\ufdef{_NONCHARACTERS}]")


def level_of(name: str) -> str:
    return _RESERVED.sub(lambda found: quote(found[0], safe=""), name)


def name_of(level: str) -> str | None:
    name = unquote(level)
    return name if level_of(name) == level else None


def checked_prefix(prefix: str) -> str:
    if not all(
        level and level.isprintable() and level_of(level) == level for level in prefix.split("/")
    ):
        raise ArgumentError("a topic prefix has levels that are not empty, without + # % or $")
    return prefix
