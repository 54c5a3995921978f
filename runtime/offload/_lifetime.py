"""Releases a resource once nothing can use its owner any more."""

import weakref
from collections.abc import Callable
from typing import Any


class _Token:
    pass


def when_gone(owner: object, function: Callable[..., object], *args: Any) -> None:
    """Like `weakref.finalize`, but later: after the finalizers of a garbage cycle, which may still use the owner.

    The token is no part of that garbage, as a finalizer holds it too, so it goes only when the owner is cleared.
    """
    token = _Token()
    vars(owner).setdefault("_tokens", []).append(token)
    weakref.finalize(owner, id, token).atexit = False
    weakref.finalize(token, function, *args).atexit = False
