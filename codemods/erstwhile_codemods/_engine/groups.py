"""Groups of things that share a key, directly or through others."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence


def connected(keys: Sequence[Collection[Hashable]]) -> list[list[int]]:
    """The indexes of each group, in order. Something without keys is a group of its own."""
    leaders = list(range(len(keys)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = index = leaders[leaders[index]]
        return index

    first_with: dict[Hashable, int] = {}
    for index, own in enumerate(keys):
        for key in own:
            leaders[leader(index)] = leader(first_with.setdefault(key, index))
    groups: dict[int, list[int]] = {}
    for index in range(len(keys)):
        groups.setdefault(leader(index), []).append(index)
    return list(groups.values())
