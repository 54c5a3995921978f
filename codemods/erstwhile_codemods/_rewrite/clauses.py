"""Changes the clauses of one import statement, with LibCST. Its layout and its comments stay."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import libcst as cst

from .._semantics.imports import Imported

Gap = cst.BaseParenthesizableWhitespace
_NOTHING = cst.SimpleWhitespace("")


def with_clauses(text: str, staying: Sequence[Imported | None], comments_moved: Collection[str]) -> str:
    """`staying` has what each clause becomes, or None where it goes. At least one stays."""
    line = cst.parse_statement(text)
    assert isinstance(line, cst.SimpleStatementLine)
    changed = line.body[0].visit(_ChangeClauses(staying, comments_moved))
    assert isinstance(changed, cst.CSTNode)
    return cst.Module([]).code_for_node(changed)


class _ChangeClauses(cst.CSTTransformer):
    def __init__(self, staying: Sequence[Imported | None], comments_moved: Collection[str]) -> None:
        self._staying, self._moved = staying, comments_moved

    def leave_Import(self, original_node: cst.Import, updated_node: cst.Import) -> cst.Import:
        return updated_node.with_changes(names=self._clauses(updated_node.names, _NOTHING, _NOTHING)[1])

    def leave_ImportFrom(self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom) -> cst.ImportFrom:
        module = next(filter(None, self._staying)).module
        name = module.lstrip(".")
        statement = updated_node.with_changes(
            relative=[cst.Dot()] * (len(module) - len(name)),
            module=cst.parse_expression(name) if name else None,
            whitespace_after_from=_spaced(updated_node.whitespace_after_from),
            whitespace_before_import=_spaced(updated_node.whitespace_before_import),
        )
        if isinstance(statement.names, cst.ImportStar):
            return statement
        if not statement.lpar or not statement.rpar:
            return statement.with_changes(names=self._clauses(statement.names, _NOTHING, _NOTHING)[1])
        first, names, last = self._clauses(
            statement.names, statement.lpar.whitespace_after, statement.rpar.whitespace_before
        )
        return statement.with_changes(lpar=cst.LeftParen(first), names=names, rpar=cst.RightParen(last))

    def _clauses(
        self, aliases: Sequence[cst.ImportAlias], opening: Gap, closing: Gap
    ) -> tuple[Gap, list[cst.ImportAlias], Gap]:
        """The clauses that stay, and the space before and after them. The gaps around one that goes become one."""
        kept: list[tuple[cst.ImportAlias, Gap]] = []
        gaps = [opening]
        for alias, new in zip(aliases, self._staying, strict=True):
            comma = alias.comma if isinstance(alias.comma, cst.Comma) else cst.Comma()
            is_last = alias is aliases[-1]
            after = _joined(comma.whitespace_after, closing) if is_last else comma.whitespace_after
            if new:
                kept.append((_respelt(alias, new), comma.whitespace_before))
                gaps.append(after)
            else:
                after = _joined(comma.whitespace_before, after)
                gaps[-1] = self._without_clause(gaps[-1], after, is_first=not kept, is_last=is_last)
        names = [
            alias.with_changes(comma=cst.Comma(before, after))
            for (alias, before), after in zip(kept, [*gaps[1:-1], _NOTHING], strict=True)
        ]
        if isinstance(aliases[-1].comma, cst.Comma):
            return gaps[0], names, gaps[-1]
        last = names[-1].with_changes(comma=cst.MaybeSentinel.DEFAULT)
        return gaps[0], [*names[:-1], last], _joined(kept[-1][1], gaps[-1]) if _comments(kept[-1][1]) else gaps[-1]

    def _without_clause(self, before: Gap, after: Gap, *, is_first: bool, is_last: bool) -> Gap:
        if not isinstance(after, cst.ParenthesizedWhitespace):
            return after if is_last and not _comments(before) else before
        if not isinstance(before, cst.ParenthesizedWhitespace):
            return before if is_first and not _comments(after) else after
        if (comment := after.first_line.comment) and comment.value in self._moved:
            after = after.with_changes(first_line=cst.TrailingWhitespace())
        return _joined(before, after)


def _respelt(alias: cst.ImportAlias, new: Imported) -> cst.ImportAlias:
    name = cst.Name(new.alias) if new.alias else None
    asname = name and (alias.asname.with_changes(name=name) if alias.asname else cst.AsName(name))
    return alias.with_changes(name=cst.parse_expression(new.name or new.module), asname=asname)


def _joined(first: Gap, second: Gap) -> Gap:
    """One gap with the comments of both, which ends as the second does."""
    if not isinstance(first, cst.ParenthesizedWhitespace):
        return first if second.empty else second
    if not isinstance(second, cst.ParenthesizedWhitespace):
        return first
    comment = second.first_line.comment
    own_line = [cst.EmptyLine(whitespace=first.last_line, comment=comment)] if comment else []
    return second.with_changes(
        first_line=first.first_line, empty_lines=[*first.empty_lines, *own_line, *second.empty_lines]
    )


def _comments(gap: Gap) -> bool:
    if not isinstance(gap, cst.ParenthesizedWhitespace):
        return False
    return bool(gap.first_line.comment) or any(line.comment for line in gap.empty_lines)


def _spaced(gap: cst.SimpleWhitespace) -> cst.SimpleWhitespace:
    return cst.SimpleWhitespace(gap.value or " ")
