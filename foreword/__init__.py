"""Self-hosted predictive text: clients for the service, and prediction in this process."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foreword.client import AsyncClient, Client
    from foreword.errors import ForewordError
    from foreword.predictor import Predictor
    from foreword.ranking.types import Kind, Options, Policy, Suggestion

__all__ = [
    "AsyncClient",
    "Client",
    "ForewordError",
    "Kind",
    "Options",
    "Policy",
    "Predictor",
    "Suggestion",
]

_MODULES = {
    "AsyncClient": "client",
    "Client": "client",
    "ForewordError": "errors",
    "Predictor": "predictor",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # On first use, so that a client never loads NumPy, nor a predictor gRPC.
        if name not in __all__:
            raise AttributeError(f"module 'foreword' has no attribute {name!r}")
        return getattr(import_module(f"foreword.{_MODULES.get(name, 'ranking.types')}"), name)
