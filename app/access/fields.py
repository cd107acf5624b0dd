"""Which of a material's metadata a public key sees. Listing a field also shows whatever is nested in it."""

from collections.abc import Sequence
from typing import Any

from ..schemas import Metadata


def is_listed(field: str, listed: Sequence[str]) -> bool:
    """Whether a field, with dots for nesting, is or lies within one that is listed."""
    return any(f"{field}.".startswith(f"{each}.") for each in listed)


def shown(metadata: Metadata, listed: Sequence[str]) -> Metadata:
    """Only the listed fields, in the order of the list, so that nothing shows of the others."""
    visible = _within(metadata, "", listed) or {}
    firsts = [name for each in listed for name in (each, each.partition(".")[0]) if name in visible]
    return {name: visible[name] for name in (*firsts, *sorted(visible))}


def _within(value: Any, field: str, listed: Sequence[str]) -> Any:
    """The listed parts of a value that is not listed as a whole. None if it has none."""
    if isinstance(value, list):
        return [part for each in value if (part := _within(each, field, listed))] or None
    if not isinstance(value, dict):
        return None
    parts = {}
    for name, inner in value.items():
        if is_listed(path := f"{field}.{name}" if field else name, listed):
            parts[name] = inner
        elif part := _within(inner, path, listed):
            parts[name] = part
    return parts or None
