"""Self-hosted predictive text: clients for the service, and prediction in this process."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foreword.client import AsyncClient, Client
    from foreword.engine.reply import Kind, Reply, Suggestion
    from foreword.engine.request import Options, Policy
    from foreword.errors import ForewordError
    from foreword.keyboard import Key, Keyboard, Tap
    from foreword.predictor import Predictor

__all__ = [
    "AsyncClient",
    "Client",
    "ForewordError",
    "Key",
    "Keyboard",
    "Kind",
    "Options",
    "Policy",
    "Predictor",
    "Reply",
    "Suggestion",
    "Tap",
]

_MODULES = {
    "client": ("AsyncClient", "Client"),
    "engine.reply": ("Kind", "Reply", "Suggestion"),
    "engine.request": ("Options", "Policy"),
    "errors": ("ForewordError",),
    "keyboard": ("Key", "Keyboard", "Tap"),
    "predictor": ("Predictor",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # On first use, so that a client never loads NumPy, nor a predictor gRPC.
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"foreword.{module}"), name)
        raise AttributeError(f"module 'foreword' has no attribute {name!r}")
