"""Where a value comes from, as far as the code nearby shows it. `destinations.py` goes the other way."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice

from .._prefilter.positions import may_be_defined, may_be_key, may_be_keyword, may_be_run
from .annotations import last_word
from .bindings import COMPREHENSIONS, FUNCTIONS, Binding, parameters
from .classes import enclosing_class
from .meanings import Definition, only
from .model import Model
from .program import Node, Program, Site

CONSTANT = re.compile(rb"\b[A-Z][A-Z_\d]{2,}\b")  # a name that is followed into other files
_MOST_STEPS = 200
_MOST_CALLERS = 20
_SET_WHOLE = (ast.AnnAssign, ast.Assign, ast.arguments)
_EMPTY = ("[]", "{}", "dict()", "list()")
_KEEPS_ITEMS = ("choice", "dict", "enumerate", "list", "reversed", "set", "sorted", "tuple")
_MAKE_RECORDS = ("Namespace", "SimpleNamespace", "dict")
_GIVE_THEMSELVES = ("agg", "apply", "assign", "filter", "pipe", "transform")
_GIVE_ITEMS = ("filter", "map", "reduce")
_CALL_THE_FIRST = ("partial", *_GIVE_THEMSELVES)  # with their other keywords
_GIVES_PARTS = ("format", "get", "items", "split", "strip", "values")


def strings_behind(model: Model, value: Node) -> list[Node]:
    """The literals that a value may be, or be put together from."""
    found = origins_of(model, value, is_local=not CONSTANT.search(value.text.encode()))
    return [each for each in found if isinstance(each.syntax, ast.Constant) and isinstance(each.syntax.value, str)]


def is_piece(string: Node) -> bool:
    """Whether a literal is only a part of the text that is made from it."""
    return isinstance(string.parent, ast.JoinedStr | ast.BinOp)


def values_behind(model: Model, value: Node) -> list[Node]:
    """What a value may be as a whole."""
    return origins_of(model, value, is_local=not CONSTANT.search(value.text.encode()), is_whole=True)


def binders(model: Model, name: Node) -> list[Node]:
    """The targets, parameters and definitions that reach a variable."""
    found = model.resolver.lookup(name, name.text).bindings if isinstance(name.syntax, ast.Name) else ()
    return [Node(program, each.trail) for program, each in found]


def assigned_values(model: Model, name: Node) -> list[Node]:
    """What a variable may hold, if every binding that reaches it is a plain assignment."""
    found = model.resolver.lookup(name, name.text).bindings if isinstance(name.syntax, ast.Name) else ()
    values = [value for program, binding in found for value in _assigned_by(program, binding)]
    return values if len(values) == len(found) else []


def _assigned_by(program: Program, binding: Binding) -> list[Node]:
    """Alone, or as in `a, b = 1, 2`."""
    match binding.trail[-3:]:
        case [*_, ast.Assign() | ast.AnnAssign(), _] if binding.value:
            return [Node(program, (*binding.trail[:-1], binding.value))]
        case [ast.Assign(_, ast.Tuple(values) as whole), ast.Tuple(), _] if binding.value in values:
            return [Node(program, (*binding.trail[:-2], whole, binding.value))]
    return []


def origins_of(model: Model, value: Node, *, is_local: bool, is_whole: bool = False) -> list[Node]:
    """A value, and the expressions that it may be taken from. With `is_local`, only those in its own file."""
    # Each rule for a word asks about the same few arguments.
    return model.once(origins_of, lambda: lru_cache(64)(partial(_origins, model)))(value, is_local, is_whole)


def _origins(model: Model, value: Node, is_local: bool, is_whole: bool) -> list[Node]:
    found, seen = [value], {value}
    for node in found:
        is_followed = not is_whole or isinstance(node.syntax, ast.Name | ast.Attribute | ast.BoolOp | ast.IfExp)
        for step in _steps_back(model, node, is_whole) if is_followed and len(found) < _MOST_STEPS else ():
            if step not in seen and (not is_local or step.program.path == value.program.path):
                seen.add(step)
                found.append(step)
    return found


def _steps_back(model: Model, node: Node, is_whole: bool) -> Iterator[Node]:
    match node.syntax:
        case ast.Attribute(ast.Attribute() as member, "value") if not is_whole:  # of an enum
            yield node.down(member)
        case ast.Call(getter, [_, *_, fallback]) if last_word(getter) in ("getattr", "getenv"):
            yield node.down(fallback)
        case ast.Name() | ast.Attribute():
            targets = (each for each in _targets(model, node) if not is_whole or isinstance(each.parent, _SET_WHOLE))
            yield from (value for target in targets for value in values_of(model, target))
            yield from _option_defaults(node)
            if isinstance(node.syntax, ast.Attribute) and not is_whole and None in model.resolver.meanings(node):
                yield from _given_as(model, node.program, node.syntax.attr)
        case ast.Subscript(holder, ast.Constant(str(key) | int(key))):
            yield from _under_key(model, node.down(holder), key)
        case ast.Call(ast.Attribute(holder, "get" | "pop") as method, [ast.Constant(str(key)), *default]):
            yield from (*_under_key(model, node.down(method, holder), key), *node.children(default))
        case ast.Call(ast.Attribute(holder, word) as method) if word in _GIVES_PARTS:
            yield node.down(method, holder)
        case ast.Call(keeper, [first, *_]) if last_word(keeper) in _KEEPS_ITEMS:
            yield node.down(first)
        case ast.Call(ast.Name() | ast.Attribute(ast.Name("self"))):
            yield from returned_by(model, node)
        case ast.Subscript(inner) | ast.NamedExpr(_, inner) | ast.FormattedValue(inner) | ast.BinOp(inner, ast.Mod()):
            yield node.down(inner)
        case ast.IfExp(_, first, second) | ast.BinOp(first, ast.Add(), second):
            yield from node.children((first, second))
        case ast.BoolOp(_, values) | ast.JoinedStr(values):
            yield from node.children(values)
        case _:
            yield from items_of(node)


def _targets(model: Model, variable: Node) -> list[Node]:
    """The places that bind a variable, or a member of one of the project's classes."""
    if members := own_members(model, variable):
        return members
    found = (each for each in model.resolver.meanings(variable) if isinstance(each, Definition))
    return sorted((each.node for each in found), key=lambda node: (node.program.path, node.span))


def own_members(model: Model, attribute: Node) -> list[Node]:
    """Where the project defines an attribute, if its object is plainly of one of the project's classes."""
    if not isinstance(syntax := attribute.syntax, ast.Attribute):
        return []
    classes, own = model.classes, _class_of(model, attribute.down(syntax.value))

    def search() -> list[Node]:
        return [member for each in classes.own_lineage(own) for member in classes.member_definitions(each, syntax.attr)]

    return model.once((own_members, own.key, syntax.attr), search) if own else []


def _class_of(model: Model, value: Node) -> Definition | None:
    """For `self`, a call of a class, and a variable that is set to one or annotated with one."""
    if own := model.classes.class_of_self(value):
        return own
    for target in binders(model, value)[:1]:
        holder = target if isinstance(target.syntax, ast.arg) else target.up()
        given = holder.children(getattr(holder.syntax, field, None) for field in ("annotation", "value"))
        value = given[0] if given else value
    named = value.down(value.syntax.func) if isinstance(value.syntax, ast.Call) else value
    meaning = only(model.resolver.meanings(named))
    return meaning if isinstance(meaning, Definition) and meaning.is_class and model.classes.is_own(meaning) else None


def _option_defaults(attribute: Node) -> Iterator[Node]:
    """For what may be an option that the file gives to `argparse`."""
    word = last_word(attribute.syntax)
    is_declared = isinstance(attribute.syntax, ast.Attribute) and b"add_argument" in attribute.program.code
    for option in attribute.program.sites(word) if is_declared else ():
        if option.string == f"--{word}":
            keywords = getattr(option.parent, "keywords", ())
            yield from (option.up().down(each, each.value) for each in keywords if each.arg == "default")


def hints_at(parameter: Node) -> Iterator[Node]:
    """What tells of a parameter's type: a class that it is tested for, or what its lambda is applied to."""
    function = parameter.up().up()
    if isinstance(function.syntax, ast.Lambda):
        taker = function.up().up() if isinstance(function.parent, ast.keyword) else function.up()
        if isinstance(taker.syntax, ast.Call) and last_word(taker.syntax.func) in _GIVE_THEMSELVES:
            yield taker.down(taker.syntax.func)
        elif isinstance(taker.syntax, ast.Call) and last_word(taker.syntax.func) in _GIVE_ITEMS:
            yield from taker.children(taker.syntax.args[1:])
        return
    for test in parameter.program.names("isinstance", function.syntax):
        match test.parent:
            case ast.Call(_, [ast.Name(name), classes]) if name == getattr(parameter.syntax, "arg", ""):
                yield test.up().down(classes)


def _under_key(model: Model, mapping: Node, key: str | int) -> Iterator[Node]:
    for display in [value for target in _targets(model, mapping) for value in values_of(model, target)] or [mapping]:
        match display.syntax:
            case ast.List(items) | ast.Tuple(items) if isinstance(key, int):
                yield from display.children(items[key:][:1])
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                yield from display.children(value for each, value in pairs if getattr(each, "value", None) == key)
            case ast.Call(ast.Name("dict"), _, keywords):
                yield from (display.down(each, each.value) for each in keywords if each.arg == key)
            case _:
                yield from [display] if isinstance(key, int) else _given_as(model, mapping.program, key)


def _given_as(model: Model, program: Program, word: str) -> Iterator[Node]:
    """Where the object or mapping is not known: all that the file keeps as a key, a field or an attribute of a name."""

    def search() -> Iterator[Node]:
        for site in program.sites(word, wanted=_may_be_given):
            match site.syntax, site.parent:
                case ast.Constant(key), ast.Dict(keys, values) if key == word and site.syntax in keys:
                    yield site.up().down(values[keys.index(site.syntax)])
                case ast.keyword(_, value), ast.Call(maker):
                    is_record = last_word(maker) in _MAKE_RECORDS or _class_of(model, site.up())
                    yield from [site.down(value)] if is_record else ()
                case ast.Attribute(ctx=ast.Store()), _:
                    yield from values_of(model, site)
                case ((ast.Name(ctx=ast.Store()) | ast.FunctionDef()), _) if enclosing_class(site):
                    yield from values_of(model, site)

    yield from model.once((_given_as, program.path, program.key, word), lambda: list(search()))


def _may_be_given(text: bytes, start: int, end: int) -> bool:
    return any(test(text, start, end) for test in (may_be_key, may_be_keyword, may_be_defined))


def values_of(model: Model, target: Node) -> Iterator[Node]:
    """What a binding gets: by assignment, from a loop, or from the callers in its file."""
    if isinstance(target.syntax, ast.arg):
        yield from (*given_values(target), *_parametrized(model, target))
    elif isinstance(target.syntax, FUNCTIONS) and "property" in map(last_word, target.syntax.decorator_list):
        yield from _returned(target)
    elif isinstance(target.syntax, ast.Name | ast.Attribute):
        holder, place = target.up(), None
        if isinstance(holder.syntax, ast.Tuple | ast.List):
            place = holder.syntax.elts.index(target.syntax)
            holder = holder.up()
        values = holder.children([getattr(holder.syntax, "value", None)])
        if isinstance(holder.syntax, ast.AugAssign):
            earlier = (target.enclosing(*FUNCTIONS) or target.program.top).bindings(target.text)
            yield from (it for each in earlier if isinstance(each.parent, _SET_WHOLE) for it in values_of(model, each))
        for value in values:
            yield from _part_of(value, place)
        for looped in holder.children([getattr(holder.syntax, "iter", None)]):
            yield from _looped_over(model, looped, place)


def returned_by(model: Model, call: Node) -> Iterator[Node]:
    """What a function of the same file gives to a call."""
    for function in _targets(model, call.down(call.syntax.func)) if isinstance(call.syntax, ast.Call) else ():
        if isinstance(function.syntax, FUNCTIONS) and function.program.path == call.program.path:
            yield from _returned(function)


def _returned(function: Node) -> Iterator[Node]:
    for end in function.find((ast.Return,), FUNCTIONS):
        yield from end.children([vars(end.syntax)["value"]])


def _parametrized(model: Model, parameter: Node) -> Iterator[Node]:
    function, name = parameter.up().up(), vars(parameter.syntax)["arg"]
    for mark in function.children(getattr(function.syntax, "decorator_list", ())):
        match mark.syntax:
            case ast.Call(ast.Attribute(_, "parametrize"), [listed, cases, *_]):
                if name in (names := re.findall(r"\w+", mark.program.text(listed))):
                    yield from _looped_over(model, mark.down(cases), names.index(name) if names[1:] else None)


def _part_of(value: Node, place: int | None) -> list[Node]:
    return [value] if place is None else list(items_of(value))[place:][:1] or [value]


def _looped_over(model: Model, looped: Node, place: int | None) -> Iterator[Node]:
    """What a loop's variable gets. `place` is its index, if each item is unpacked."""
    match looped.syntax:
        case ast.Call(ast.Name("list" | "reversed" | "sorted"), [inner]):
            looped = looped.down(inner)
        case ast.Call(combiner, columns) if place is not None and last_word(combiner) in ("product", "zip"):
            looped, place = (*looped.children(columns[place:]), looped)[0], None
        case ast.Call(ast.Attribute(mapping, "items" | "keys" as word) as method) if word == "keys" or place == 0:
            looped, place = looped.down(method, mapping), None
    appended = (item for target in binders(model, looped) for item in contents_of(target))
    yield from (part for item in appended for part in _part_of(item, place))
    for each in assigned_values(model, looped) or [looped]:
        items = each.children(each.syntax.keys) if isinstance(each.syntax, ast.Dict) else list(items_of(each))
        yield from (part for item in items or [looped] for part in _part_of(item, place))


def given_values(parameter: Node) -> Iterator[Node]:
    """A parameter's default, and what the calls in its file give for it."""
    syntax, signature, function = parameter.syntax, parameter.parent, parameter.up().up()
    assert isinstance(syntax, ast.arg) and isinstance(signature, ast.arguments)
    positional = zip([*signature.posonlyargs, *signature.args][::-1], signature.defaults[::-1], strict=False)
    defaults = dict([*positional, *zip(signature.kwonlyargs, signature.kw_defaults, strict=True)])
    yield from parameter.up().children([defaults.get(syntax)])
    yield from _given_at(_mentions(function), parameter) if isinstance(function.syntax, FUNCTIONS) else ()


def given_here(model: Model, parameter: Node) -> Iterator[Node]:
    """What the calls in its file give for a parameter, without those that may be of a namesake."""
    function = parameter.up().up()
    if isinstance(function.syntax, FUNCTIONS):
        called, mentions = Definition.at(_as_called(function)), _mentions(function)
        meant = (it for it in mentions if called in model.resolver.meanings(it) or function in own_members(model, it))
        yield from _given_at(meant, parameter)


def given_elsewhere(model: Model, parameter: Node) -> Iterator[Node]:
    """What the calls in the project's other files give for a parameter of a function, or of a constructor."""
    function, program = parameter.up().up(), parameter.program
    called = _as_called(function)
    if len(called.trail) != 2 or not isinstance(function.syntax, FUNCTIONS) or model.layout.is_foreign(program.path):
        return
    if (key := (given_elsewhere, called.syntax)) not in program.facts:
        target = Definition.at(called)
        others = [each for each in model.index.files_with(target.name) if each != program.path]
        sites = (each for each in model.index.sites(target.name, may_be_run, others) if not each.program.key)
        found = (each for each in sites if each.is_called and target in model.resolver.meanings(each))
        # Places, since nodes would keep the trees of those files alive.
        program.facts[key] = [(each.program.path, each.start) for each in islice(found, _MOST_CALLERS)]
    sources = ((model.sources.imported(path), start) for path, start in program.facts[key])
    yield from _given_at((source.main.at(start) for source, start in sources if source), parameter)


def _given_at(mentions: Iterable[Node], parameter: Node) -> Iterator[Node]:
    syntax, signature = parameter.syntax, parameter.parent
    assert isinstance(syntax, ast.arg) and isinstance(signature, ast.arguments)
    names = [each.arg for each in parameters(signature) if each.arg not in ("self", "cls")]
    for mention in mentions if syntax.arg in names else ():
        match (call := mention.up()).syntax:
            case ast.Call(called, arguments, keywords) if called is mention.syntax:
                pass
            case ast.Call(called, [first, *arguments], keywords) if first is mention.syntax:
                if last_word(called) not in _CALL_THE_FIRST:
                    continue
                arguments = arguments if last_word(called) == "partial" else []
            case _:
                continue
        yield from call.children(arguments[names.index(syntax.arg) :][:1])
        yield from (call.down(each, each.value) for each in keywords if each.arg == syntax.arg)


def calls_of(function: Node) -> list[Node]:
    """The calls in its file of anything that has a function's name, or a constructor's."""
    return [site.up() for site in _mentions(function) if site.is_called]


def _mentions(function: Node) -> list[Site]:
    return function.program.sites(vars(_as_called(function).syntax)["name"], wanted=may_be_run)


def _as_called(function: Node) -> Node:
    """The function, or a constructor's class."""
    owner = enclosing_class(function) if getattr(function.syntax, "name", "") == "__init__" else None
    return owner.node if owner else function


def items_of(display: Node) -> Iterator[Node]:
    """What a display or a comprehension holds. Of a mapping, those are the values."""
    match display.syntax:
        case ast.Tuple(items) | ast.List(items) | ast.Set(items) | ast.Dict(_, items):
            yield from display.children(items)
        case syntax if isinstance(syntax, COMPREHENSIONS):
            yield display.down(syntax.value if isinstance(syntax, ast.DictComp) else syntax.elt)


def contents_of(target: Node) -> Iterator[Node]:
    """What a scope appends to a variable that starts empty, or stores in it."""
    if not (start := getattr(target.parent, "value", None)) or target.program.text(start) not in _EMPTY:
        return
    for mention in target.program.names(target.text, (target.enclosing(*FUNCTIONS) or target.program.top).syntax):
        match mention.parent, mention.trail[-3]:
            case ast.Attribute(_, "append"), ast.Call(_, [item]) if isinstance(mention.trail[-4], ast.Expr):
                yield mention.up().up().down(item)
            case ast.Subscript(ctx=ast.Store()), ast.Assign(value=item):
                yield mention.up().up().down(item)
