"""A library with an old name of each kind, for `erstwhile generate`."""

LIBRARY = {
    "pyproject.toml": """
        [project]
        name = "shapes"
        version = "2.0"
        requires-python = ">=3.11"
        [tool.ruff.lint]
        select = ["ALL"]
        ignore = ["COM812", "CPY", "D", "ARG", "A", "FBT"]
    """,
    "shapes/py.typed": "",
    "shapes/__init__.py": """
        import erstwhile

        from .core import SCALE, Canvas, Mode, Point, area, render

        __all__ = ["SCALE", "Canvas", "Mode", "Point", "area", "render"]

        erstwhile.install(__name__)
    """,
    "shapes/core.py": '''
        import contextlib
        import enum
        import functools
        from collections.abc import AsyncIterator, Iterator
        from dataclasses import dataclass, field
        from typing import ClassVar, Literal, NamedTuple, final, overload

        SCALE = 2


        def area(width: int, height: int = 1) -> int:
            return width * height


        def render(
            shape: str, color: str, size: int = 1, style: Literal["solid", "dashed"] = "solid"
        ) -> str:  # the long way
            return f"{color} {shape}"


        @overload
        def grow(value: int, factor: int = 2) -> int: ...
        @overload
        def grow(value: str, factor: int = 2) -> str: ...
        def grow(value: int | str, factor: int = 2) -> int | str:
            return value * factor


        @contextlib.contextmanager
        def opened(name: str, **options: int) -> Iterator[str]:  # the options are free
            yield name


        @functools.cache
        def cached(size: int) -> int:
            return size


        async def ticks(count: int) -> AsyncIterator[int]:
            yield count


        class Mode(enum.Enum):
            FAST = 1
            SLOW = 2


        @dataclass(frozen=True)
        class Point:
            x: int
            tags: list[str] = field(default_factory=list)
            origin: ClassVar[int] = 0


        class Pair(NamedTuple):
            x: int


        class Canvas:
            title: str = ""

            def __init__(self, breadth: int = 1) -> None:
                self.breadth, self.depth = breadth, 0

            def line(self, length: int, dashed: bool = False) -> str:
                """Draw it."""
                return "-" * length

            def copy(self) -> "Canvas":
                return self

            def strokes(self) -> list[int]:
                return []

            def flip(self, times: int, *, firm: bool = False) -> None: ...

            def list(self) -> None: ...

            @final
            def fill(self, color: str) -> None: ...

            @classmethod
            def blank(cls, size: int) -> "Canvas":
                return cls(size)

            @property
            def surface(self) -> float:
                return 1.0


        class Sheet(Canvas):
            def copy(self) -> "Sheet":
                return self

            def line(self, length: int, dashed: bool = False) -> str:
                return "="
    ''',
    "shapes/helpers.py": """
        from decimal import Decimal


        def half(number: float) -> float:
            return number / 2


        def cents(amount: Decimal) -> int:
            return int(amount * 100)
    """,
    "shapes/first.py": """
        from decimal import Decimal


        def pay(*, cls: Decimal) -> None: ...
    """,
    "shapes/parts/__init__.py": "",
    "shapes/parts/gears.py": "TEETH = 3\n",
    "shapes/fast.py": """
        def mix(first, second=0):  # noqa: ANN001, ANN201
            return first


        class Mixer:
            def stir(self, speed=1): ...  # noqa: ANN001, ANN201
    """,
    "shapes/fast.pyi": """
        def mix(first: int, second: int = 0) -> int: ...

        class Mixer:
            def stir(self, speed: int = 1) -> None: ...
    """,
    "shapes/renames.toml": """
        format = 1
        package = "shapes"
        name = [
            { old = "shapes.calc_area", new = "shapes.area", since = "2.0" },
            { old = "shapes.paint", new = "shapes.render", since = "2.0" },
            { old = "shapes.Surface", new = "shapes.Canvas", since = "2.0" },
            { old = "shapes.FACTOR", new = "shapes.SCALE", since = "2.0" },
            { old = "shapes.core.enlarge", new = "shapes.core.grow", since = "2.0" },
            { old = "shapes.core.beats", new = "shapes.core.ticks", since = "2.0" },
            { old = "shapes.core.entered", new = "shapes.core.opened", since = "2.0" },
            { old = "shapes.core.cents", new = "shapes.helpers.cents", since = "2.0" },
            { old = "shapes.util.halve", new = "shapes.helpers.half", since = "2.0" },
            { old = "shapes.compat.text", new = "builtins.str", since = "2.0" },
            { old = "shapes.fast.blend", new = "shapes.fast.mix", since = "2.0" },
        ]
        module = [
            { old = "shapes.util", new = "shapes.helpers", since = "2.0" },
            { old = "shapes.pieces", new = "shapes.parts", since = "2.0" },
        ]
        member = [
            { of = "shapes.Canvas", old = "draw_line", new = "line", since = "2.0" },
            { of = "shapes.Canvas", old = "clone", new = "copy", since = "2.0" },
            { of = "shapes.Canvas", old = "marks", new = "strokes", since = "2.0" },
            { of = "shapes.Canvas", old = "empty", new = "blank", since = "2.0" },
            { of = "shapes.Canvas", old = "caption", new = "title", since = "2.0" },
            { of = "shapes.Canvas", old = "width", new = "breadth", since = "2.0" },
            { of = "shapes.Canvas", old = "extent", new = "surface", since = "2.0" },
            { of = "shapes.Mode", old = "QUICK", new = "FAST", since = "2.0" },
            { of = "shapes.Point", old = "left", new = "x", since = "2.0" },
            { of = "shapes.core.Pair", old = "left", new = "x", since = "2.0" },
        ]
        parameter = [
            { of = "shapes.render", old = "colour", new = "color", since = "2.0" },
            { of = "shapes.render", old = "scale", new = "size", since = "2.0" },
            { of = "shapes.core.grow", old = "by", new = "factor", since = "2.0" },
            { of = "shapes.core.cached", old = "n", new = "size", since = "2.0" },
            { of = "shapes.core.opened", old = "label", new = "name", since = "2.0" },
            { of = "shapes.first.pay", old = "kind", new = "cls", since = "2.0" },
            { of = "shapes.Canvas", old = "width", new = "breadth", since = "2.0" },
            { of = "shapes.Canvas.line", old = "size", new = "length", since = "2.0" },
            { of = "shapes.Canvas.flip", old = "hard", new = "firm", since = "2.0" },
            { of = "shapes.fast.Mixer.stir", old = "rate", new = "speed", since = "2.0" },
            { of = "shapes.Canvas.fill", old = "colour", new = "color", since = "2.0" },
            { of = "shapes.Canvas.blank", old = "side", new = "size", since = "2.0" },
            { of = "shapes.Point", old = "left", new = "x", since = "2.0" },
            { of = "shapes.fast.mix", old = "other", new = "second", since = "2.0" },
        ]
        value = [{ of = "shapes.render", parameter = "style", old = "dash", new = "dashed", since = "2.0" }]
        call = [
            { old = "shapes.square", parameters = "side", new = "shapes.area(side, side)", since = "2.0" },
            { of = "shapes.Canvas", old = "get_title", parameters = "", new = "self.title", since = "2.0" },
        ]
    """,
}
