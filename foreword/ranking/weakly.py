"""Caching a method without a cycle, which would keep a whole model until a full collection."""

import weakref
from collections.abc import Callable
from types import MethodType
from typing import TypeVar, cast

Key = TypeVar("Key")
Value = TypeVar("Value")


def weakly[Key, Value](method: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """The same bound method, except that it does not keep its owner alive."""
    bound = cast(MethodType, method)
    function, owner = bound.__func__, weakref.ref(bound.__self__)
    return lambda key: function(owner(), key)
