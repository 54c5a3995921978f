"""Passes over the names that an installed library shows in its file names and its text, so that little is parsed."""

from __future__ import annotations

import os
from functools import cache
from importlib.util import resolve_name

from .. import _dotted as dotted
from .._errors import FileError
from .dotted_names import Offer, offer_of
from .meanings import External
from .model import Model
from .name_hooks import serves_unspelt_names

_LONGEST_REEXPORT = 12


class Presence:
    def __init__(self, model: Model) -> None:
        self._model, self._layout = model, model.layout
        self.is_library, self.may_lack = cache(self._is_library), cache(self._may_lack)
        self.modules_in, self._offer = cache(self._modules_in), cache(self._offer_of)
        self._serves_any = cache(self._may_serve_any)

    def _is_library(self, top: str) -> bool:
        """Whether it is installed, and is not the project itself."""
        place = self._layout.locate(top) if top.isidentifier() else None
        return place is not None and (self._layout.is_foreign(place) or not place.is_relative_to(self._model.job.root))

    def _may_lack(self, path: str, imported: str, hops: int = 0) -> bool:
        """`imported` is the start of the path that an import statement needs to be a module."""
        module, *words = path.split(".")
        for index, word in enumerate(words, 1):
            child = f"{module}.{word}"
            if word not in self.modules_in(module):
                if dotted.is_within(imported, child):
                    return True
                if (origin := self._origin(module, word, ())) is None:
                    return True
                goes_on = origin and words[index:] and hops < _LONGEST_REEXPORT
                return bool(goes_on) and self.may_lack(dotted.join(origin, *words[index:]), "", hops + 1)
            module = child
        return False

    def _origin(self, module: str, word: str, seen: tuple[str, ...]) -> str | None:
        """The path that a name is imported from. Empty if it is defined here, or may be; None if nothing shows it."""
        if (offer := self._offer(module)) is None:
            return ""
        if seen and offer.exports is not None and word not in offer.exports:
            return None
        if word in offer.names:
            return offer.names[word]
        onward = (self._origin(star, word, (*seen, module)) for star in offer.stars if star not in seen)
        found = next((origin for origin in onward if origin is not None), None)
        return "" if found is None and "__getattr__" in offer.names and self._serves_any(module) else found

    def _may_serve_any(self, module: str) -> bool:
        program = self._model.resolver.program_of(External(module))
        return program is None or serves_unspelt_names(program)

    def _modules_in(self, package: str) -> frozenset[str]:
        """Any file may be one, to some importer."""
        place = self._layout.locate(package)
        names = os.listdir(place) if place and os.access(place, os.R_OK) and place.is_dir() else ()
        return frozenset(name.partition(".")[0] for name in names)

    def _offer_of(self, module: str) -> Offer | None:
        """None for a module that cannot be read."""
        place = self._layout.locate(module)
        if not (file := place and self._layout.source_file(place)):
            return None
        package = module if file.stem == "__init__" else dotted.parent(module)
        try:
            names, stars, exports = offer_of(self._model.sources.read(file).data)
        except FileError:
            return None
        names = {name: _absolute(path, package) if path[:1] == "." else path for name, path in names.items()}
        return Offer(names, [_absolute(star, package) for star in stars], exports)


def _absolute(path: str, package: str) -> str:
    try:
        return resolve_name(path, package)
    except ImportError:  # an example in a string may lead anywhere
        return ""
