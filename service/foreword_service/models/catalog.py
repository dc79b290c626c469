"""The models that a worker holds, by name."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from foreword.engine.model import Model
from foreword.engine.request import Policy
from foreword.errors import ForbiddenError, UnknownModelError
from foreword.model.file import ModelFile
from foreword.model.ngrams import NgramModel
from foreword.model.store import Store
from foreword.v1.predictor_pb2 import ModelInfo
from foreword_service.access.tokens import Grant
from foreword_service.telemetry.logs import log

DEFAULT_MODEL = "default"


class Served(NamedTuple):
    model: Model
    store: Store

    @classmethod
    def prepare(cls, store: Store, policy: Policy) -> Served:
        return cls(Model(NgramModel(store.header), policy), store)


class Catalog:
    """By itself, the embedded store's: a fixed set of models."""

    def __init__(self) -> None:
        self.models: dict[str, Served] = {}

    @classmethod
    def from_files(cls, files: Mapping[str, Path], policy: Policy) -> Catalog:
        catalog = cls()
        # The default is often another name for one of the rest.
        served = {path: Served.prepare(ModelFile(path), policy) for path in set(files.values())}
        for name, path in files.items():
            catalog._serve(name, served[path])
        return catalog

    @property
    def whole(self) -> bool:
        """Whether full answers can be given."""
        return bool(self.models)

    async def get(self, name: str, grant: Grant) -> Served:
        """The only way from a name in a request to a model. An empty name is the default."""
        name = name or DEFAULT_MODEL
        if not grant.allows(name):
            raise ForbiddenError(
                "The token is not for that model; ListModels shows those it is for."
            )
        return self.models.get(name) or await self._missing(name, grant)

    def describe(self, grant: Grant) -> list[ModelInfo]:
        return [
            ModelInfo(
                name=name,
                version=store.version,
                language=model.ngrams.description.language,
                order=model.ngrams.description.order,
                has_block_list=model.language.has_block_list,
            )
            for name, (model, store) in sorted(self.models.items())
            if grant.allows(name)
        ]

    async def close(self) -> None:
        self.models = {}

    async def _missing(self, name: str, grant: Grant) -> Served:
        # The name is not repeated: a careless client may have put anything in that field.
        if names := sorted(filter(grant.allows, self.models)):
            which = "is the default, so name one" if name == DEFAULT_MODEL else "has that name"
            raise UnknownModelError(f"No model {which}; this service has {', '.join(names)}.")
        raise UnknownModelError("No model is published; publish one with `foreword load`.")

    def _serve(self, name: str, served: Served) -> None:
        self.models[name] = served
        log.info("model ready", model=name, version=served.store.version)
