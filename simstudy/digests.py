"""Names for stored results and random streams, derived from content and never from position or clock."""

import hashlib
import json
from typing import Any


def digest(*parts: Any) -> str:
    """Of plain data, in which 1 and 1.0 are the same."""
    return digest_bytes(json.dumps(_canonical(parts)).encode())


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def seed_from(*names: Any) -> int:
    """128 bits for the stream with these names."""
    return int.from_bytes(hashlib.blake2b(repr(names).encode(), digest_size=16).digest())


def _canonical(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
