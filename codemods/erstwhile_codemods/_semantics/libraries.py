"""What a library's own source says of a dotted path. The source is read, never imported."""

from __future__ import annotations

import ast
from functools import cache, lru_cache

from .. import _dotted as dotted
from .._rules.rule import Rule
from .._rules.rulebook import Route, Rulebook
from .bindings import FUNCTIONS
from .meanings import UNKNOWN, Definition, External, Meaning, externals
from .resolver import Resolver
from .scopes import enclosing_scopes

_LONGEST_REEXPORT = 12
_KEPT = 128  # definitions; each holds on to a syntax tree


class Libraries:
    def __init__(self, resolver: Resolver, rulebook: Rulebook) -> None:
        self._resolver, self._rulebook, self._layout = resolver, rulebook, resolver.layout
        self._identities = cache(self._identity_at)
        self.origin = lru_cache(_KEPT)(self._origin)
        self.has, self._existing_module = cache(self._find_name), cache(self._find_module)
        self.route = cache(self._route)

    def newest(self, path: str) -> str:
        route = self.route(path)
        return route.applied_to(path) if route else path

    def signature_route(self, meaning: External) -> Route | None:
        """For a function that keeps its name and takes other arguments, by any path to it."""
        path = self.newest(meaning.path)
        for rule in self._rulebook.paths.get(dotted.last(path), ()):
            old = rule.entry.old
            if self._rulebook.signatures.get(old) is rule and dotted.top(old) == dotted.top(
                self.canonical(meaning).path
            ):
                if old == path or self.identity(meaning) == self.identity(External(old)):
                    return Route(old, old, (rule,))
        return None

    def spellings(self, meaning: External | Definition) -> list[str]:
        """The last word of each path that the rules know for an object, today's and the earlier ones."""
        word = dotted.last(meaning.path) if isinstance(meaning, External) else meaning.name
        known = [
            new for new in self._rulebook.replacements(word) if self.identity(External(new)) == self.identity(meaning)
        ]
        known += [meaning.path] if isinstance(meaning, External) else []
        return sorted({word}.union(*map(self._rulebook.spellings, known)))

    def canonical(self, meaning: External) -> External:
        """The same path without a detour through another module: `a.b.c` for `x.b.c`, where `x` imports `a.b`."""
        for prefix in dotted.prefixes(meaning.path)[1:-1]:
            if self._existing_module(prefix) not in ("", prefix) and self.has(prefix):
                origin = self.origin(prefix)
                if isinstance(origin, str) and origin != prefix and self.is_module(origin):
                    rest = dotted.below(meaning.path, prefix)
                    return External(f"{origin}.{rest}", min(meaning.spelt, dotted.depth(rest)))
        return self._behind_a_star(meaning.path) or meaning

    def _behind_a_star(self, path: str) -> External | None:
        """An old name that another package passed on with all the others, as `pylab` does NumPy's."""
        module, word = dotted.parent(path), dotted.last(path)
        olds = {rule.entry.old for rule in self._rulebook.paths.get(word, ()) if not rule.entry.ambiguous}
        if not olds or dotted.top(path) in map(dotted.top, olds) or self._layout.is_standard(path):
            return None
        program = self._resolver.program_of(External(module)) if module else None
        if not program or word in program.top.table or not self._layout.is_foreign(program.path):
            return None
        return External(origin, 1) if isinstance(origin := self.origin(path), str) and origin in olds else None

    def _origin(self, path: str, hops: int = 0) -> Definition | str:
        """The definition that a path leads to through re-exports, or the last path on the way if there is none."""
        module = self._existing_module(path)
        if (
            module in ("", path)
            or hops > _LONGEST_REEXPORT
            or not (program := self._resolver.program_of(External(module)))
        ):
            return path
        name, *inner = dotted.below(path, module).split(".")
        found = self._resolver.global_of(program, name)
        definitions = sorted((m for m in found if isinstance(m, Definition)), key=_best_first)
        onward = [meaning.path for meaning in externals(found) if meaning.path != f"{module}.{name}"]
        if onward and not (definitions and isinstance(definitions[0].node.syntax, (*FUNCTIONS, ast.ClassDef))):
            return self._origin(dotted.join(onward[0], *inner), hops + 1)
        deeper = self._resolver.follow(frozenset(definitions[:1]), inner)
        return min((m for m in deeper if isinstance(m, Definition)), key=_best_first, default=path)

    def identity(self, meaning: Meaning) -> str:
        """Equal for all the paths to one object, old or new."""
        if isinstance(meaning, External):
            return self._identities(self.present(meaning.path))
        if not isinstance(meaning, Definition):
            return ""
        # A library's object goes by its dotted path, so that its source and its stub are one.
        scopes = [scope[-1] for scope in reversed(enclosing_scopes(meaning.node.trail)[:-1])]
        module = None if meaning.unit else self._layout.module_path(meaning.path)
        if module and meaning.name and all(isinstance(scope, ast.ClassDef) for scope in scopes):
            if not isinstance(meaning.node.syntax, ast.arg):
                return dotted.join(module, *(getattr(scope, "name", "") for scope in scopes), meaning.name)
        return meaning.key

    def _identity_at(self, path: str) -> str:
        origin = self.origin(path)
        return origin if isinstance(origin, str) else self.identity(origin)

    def present(self, path: str) -> str:
        """The path under which the installed version has an object: the newest one, unless only the old one exists."""
        newest = self.newest(path)
        if newest != path and self.has(newest) is False and self.has(path):
            return path
        if newest == path and self.has(path) is False:
            return next((old for old in self._rulebook.earlier_paths(path) if self.has(old)), path)
        return newest

    def module_part(self, path: str) -> str:
        """The module in which a path starts."""
        if path in self._rulebook.modules:
            return self._rulebook.modules[path]
        declared = next(
            (prefix for prefix in dotted.prefixes(path) if self._rulebook.modules.get(prefix) == prefix), ""
        )
        module = max(declared, self._existing_module(path), key=len)
        if module and module == dotted.parent(path):
            return module
        if module and self.has(dotted.join(module, dotted.top(dotted.below(path, module)))):
            return module
        # The source is not at hand, so go by convention: classes have capitals, modules do not.
        words = dotted.parent(path).split(".")
        size = next((index for index, word in enumerate(words) if index and word[:1].isupper()), len(words))
        return max(module, ".".join(words[:size]) or path, key=len)

    def owner_of(self, path: str) -> str:
        """The class, if the path is that of a method other than a constructor."""
        parent = dotted.parent(path)
        is_function = self.module_part(path) in (parent, path)  # a module may have the function's name
        return "" if is_function or dotted.last(path) in ("__init__", "__new__") else parent

    def is_module(self, path: str) -> bool:
        return "." not in path or self._rulebook.modules.get(path) == path or self._existing_module(path) == path

    def comes_with(self, package: str, module: str) -> bool:
        """Whether importing `package` surely makes `module`, which lies below it, an attribute."""
        for child in dotted.prefixes(module):
            if dotted.is_within(package, child):
                return True
            program = self._resolver.program_of(External(dotted.parent(child)))
            # The standard library differs from one Python to the next, and the project may run on any.
            if not program or self._layout.is_standard(child):
                return child == "os.path"
            if dotted.last(child) not in program.bindings(program.root):
                return False
        return True

    def lost_reexport(self, path: str) -> Rule | None:
        """The rule for a name that its module lacks, where the library retired that word in another module."""
        rules = self._candidates(path)
        return rules[0] if rules and self.has(path) is False else None

    def _route(self, path: str) -> Route | None:
        return self._rulebook.route(path, self._reexported)

    def _candidates(self, path: str) -> list[Rule]:
        return [
            rule
            for rule in self._rulebook.paths.get(dotted.last(path), ())
            if rule.entry.kind != "module"
            and rule.entry.old in self._rulebook.by_path
            and dotted.top(rule.entry.old) == dotted.top(path)
            and rule.entry.new != path
        ]

    def _reexported(self, path: str) -> tuple[Rule, str] | None:
        """The rule for another public path to the same object, and where it leads from this one."""
        for rule in self._candidates(path):
            entry = rule.entry
            is_same = self.has(path) and self._identities(path) == self._identities(entry.old)
            if entry.kind != "name":
                if is_same and self.has(entry.old):
                    return rule, entry.new
                continue
            sibling = dotted.join(dotted.parent(path), dotted.last(entry.new))
            final = self._rulebook.newest(entry.new)  # the sibling may have been renamed in its turn
            has_sibling = any(
                self.has(each) and self._identities(each) == self._identities(target)
                for target in (entry.new, final)
                for each in [dotted.join(dotted.parent(path), dotted.last(target))]
            )
            if sibling == path:
                if has_sibling:
                    continue  # the name moved elsewhere, and this is one of its homes today
            elif has_sibling and (is_same or not self.has(path) or self._identities(path) == self._identities(sibling)):
                return rule, sibling
            if is_same and self.has(entry.old):
                stays_in_place = dotted.parent(entry.old) == dotted.parent(entry.new) and not self.has(entry.new)
                return rule, sibling if stays_in_place else entry.new
        return None

    def _find_module(self, path: str) -> str:
        """The longest prefix that is a module, unless its package binds that very name to something else."""
        module = next((prefix for prefix in dotted.prefixes(path) if self._layout.locate(prefix)), "")
        if module == path and "." in path and (package := self._resolver.program_of(External(dotted.parent(path)))):
            written = package.bindings(package.root).get(dotted.last(path), ())
            found = [self._resolver.of_binding(package, binding, binding.name) for binding in written]
            if any(External(f"{path}.{dotted.last(path)}") in meanings for meanings in found):
                return dotted.parent(path)
        return module

    def _find_name(self, path: str) -> bool | None:
        """Whether the installed library has the first name that the path takes from a module; None if not known."""
        module = self._existing_module(path)
        if module == path:
            return True
        if not module or not (program := self._resolver.program_of(External(module))):
            return None
        name = dotted.top(dotted.below(path, module))
        found = self._resolver.global_of(program, name)
        if found - UNKNOWN:
            # A star import is taken to offer old names, so only the module that it names can tell.
            return name in program.bindings(program.root) or any(self.has(m.path) for m in externals(found))
        return None if found or "__getattr__" in program.bindings(program.root) else False


def _best_first(definition: Definition) -> tuple[bool, int]:
    return not isinstance(definition.node.syntax, (*FUNCTIONS, ast.ClassDef)), definition.offset
