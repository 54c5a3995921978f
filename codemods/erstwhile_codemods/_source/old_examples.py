"""Tells the blocks that show old code on purpose, as the "before" of a guide does."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .chunks import Contrast
from .code_blocks import Block
from .history import HISTORY
from .ignore_comments import IGNORE
from .layers import line_end

# "History" and "News" may be what the library is about, unless they are all of a heading.
_HEADING = re.compile(
    rf"\W*(?:{HISTORY})\W*$|.*\b(?:change ?log|release notes|what.s new|(?:breaking|api) changes|version history"
    r"|(?:migrat|upgrad)\w+ (?:from|to|guide|notes))\b",
    re.IGNORECASE,
)
_OLD = r"before|old|older|deprecated|legacy|previously|formerly|obsolete|removed|wrong|incorrect|bad|don.t|was"
_NOUN = r"code|way|style|api|usage|syntax|names?|versions?|behaviou?r|example|form|approach|do this|in"
_LABEL = rf"(?:the )?(?:{_OLD})(?: (?:{_NOUN}))*(?:[\s,:(-]+(?:\w+ )?[<=v ]*\d[\w.]*[^\n]{{0,20}}| \([^)]*\))?"
# A line of its own, or the end of the sentence that leads to the block.
_LEADS_TO_OLD = re.compile(
    rf"(?:\A|\n|[.!?] )\W*{_LABEL}\W*\Z"
    r"|\b(?:instead of(?: writing| using| doing)?|replace|change|rather than|used to \w+)(?: this| the following)?"
    r"(?: code)?\W*\Z"
    r"|(?:\A|\n|[.!?] )\W*(?:previously|formerly|in (?:older|earlier|previous) (?:versions|releases)"
    r"|(?:before|until|prior to) (?:\w+ )?v?\d)\b[^.]*(?:\.\d[^.]*)*\Z"
    r"|\b(?:no longer (?:works?|supported)|(?:is|are) (?:now )?deprecated)\W*\Z",
    re.IGNORECASE,
)
_IS_LABEL = re.compile(rf"\W*{_LABEL}\W*\Z", re.IGNORECASE)
_TITLE = re.compile(r"""(?:title=["']|:caption:)([^"'\n]*)""")
_COMMENT = re.compile(rf"#[^\w\n]*(?:{_LABEL}|instead of(?: this)?)[^\w\n]*$", re.IGNORECASE | re.M)
# A comment of Markdown, MDX, MyST or reST that starts a line, with the blank lines after it.
_MARK = re.compile(rb"^[ \t>]*(?:<!--|\{/\*|%%|\.\.)[ \t]*%b.*\n?(?:[ \t>]*\n)*" % IGNORE.encode(), re.M)
_IS_ALONE = re.compile(rb"[ \t>]*(?:<!--[^>\n]*-->|\{/\*[^}\n]*\}|%.*|\.\..*)[ \t]*$", re.M)
_ATX = rb"^(?P<hashes>#{1,6})[ \t]+(?P<title>.*)|"
_UNDERLINED = rb"^(?P<text>\S.*)\n(?P<rule>[-=~^*+#\"'])(?P=rule){2,}[ \t]*$"
_REACH = 300  # bytes before a block


class Mark(NamedTuple):
    """An `erstwhile: ignore` in a page's prose."""

    lines: tuple[int, int]  # with the blank ones after it
    words: tuple[int, int]
    kept: range


class OldExamples:
    def __init__(self, text: bytes, blocks: Sequence[Block], is_markdown: bool) -> None:
        self._text, self._ends = text, [0, *(block.end for block in blocks)]
        self._sections = list(self._headings(blocks, is_markdown))
        marks = list(_MARK.finditer(text))
        self._is_all_marked = any(mark[2] for mark in marks)
        after_marks = {mark.end() for mark in marks}
        self._marked = [block.opening in after_marks for block in blocks]
        self._blocks, self._marks = blocks, marks

    def marks(self) -> Iterator[Mark]:
        """Each that is all of its line, and is for the page or for a block of Python."""
        ends = {block.opening: block.end for block in self._blocks}
        for found in self._marks:
            if (found[2] or found.end() in ends) and _IS_ALONE.match(self._text, found.start()):
                kept = range(len(self._text)) if found[2] else range(found.end(), ends[found.end()])
                yield Mark(found.span(), found.span(1), kept)

    def is_marked(self, offset: int) -> bool:
        """Whether a comment keeps the block around an offset, or all of the page."""
        index = bisect_right(self._ends, offset) - 1
        is_in_block = index < len(self._blocks) and self._blocks[index].opening <= offset
        return self._is_all_marked or (is_in_block and self._marked[index])

    def holds(self, block: Block) -> bool:
        """Whether a comment keeps a block, or it stands in a section about history."""
        section = bisect_right(self._sections, (block.opening, True))
        return self.is_marked(block.opening) or bool(section and self._sections[section - 1][1])

    def contrast(self, block: Block, code: bytes) -> Contrast | None:
        """None unless the block's lead-in, its title or a comment in it calls it old."""
        if not self._is_labelled(block, code):
            return None
        index = bisect_left(self._blocks, block)
        near, following = self._blocks[max(index - 1, 0) : index + 2], self._blocks[index + 1 : index + 2]
        around = self._text[max(near[0].opening - _REACH, 0) : near[-1].end + _REACH]
        return Contrast(around, b"".join(self._text[each.start : each.end] for each in following))

    def _is_labelled(self, block: Block, code: bytes) -> bool:
        text = self._text
        head = text[block.opening : block.start].decode(errors="replace")
        lead_end = line_end(text, block.opening) if head.partition("\n")[0].rstrip().endswith("::") else block.opening
        lead_end = block.opening if head.lstrip().startswith(".. ") else lead_end
        start = max(block.opening - _REACH, self._ends[bisect_right(self._ends, block.opening) - 1])
        lead = re.split(r"\n\s*\n", text[start:lead_end].decode(errors="replace").strip())[-1]
        titles = _TITLE.findall(head)
        return bool(
            _LEADS_TO_OLD.search(lead)
            or any(map(_IS_LABEL.match, titles))
            or _COMMENT.search(code.decode(errors="replace"))
        )

    def _headings(self, blocks: Sequence[Block], is_markdown: bool) -> Iterator[tuple[int, bool]]:
        """Each with whether it, or one that it lies under, is about history."""
        styles: list[bytes] = [b"=", b"-"] if is_markdown else []
        historic = 0  # the level of the outermost such heading
        for found in re.finditer((_ATX if is_markdown else b"") + _UNDERLINED, self._text, re.M):
            following = bisect_right(self._ends, found.start()) - 1
            if following < len(blocks) and blocks[following].start <= found.start():
                continue  # a comment
            styles += [found["rule"]] if found["rule"] and found["rule"] not in styles else []
            level = styles.index(found["rule"]) + 1 if found["rule"] else len(found["hashes"])
            if not historic or level <= historic:
                title = found["text"] or found["title"]
                historic = level if _HEADING.match(title.decode(errors="replace")) else 0
            yield found.start(), bool(historic)
