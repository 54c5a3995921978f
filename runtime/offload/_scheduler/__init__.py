"""Decides when queued work runs.

One lock guards every timeline and every lane, so that a signal, the work that it frees and the failures that it
spreads are one step. Nothing blocks and no user code runs under it. Consequences are noted in `state.doomed` and
`state.stirred` and worked off by `state.settle`, so a chain of any length needs no recursion.

Ctrl-C can cut a step short at any call or loop. So work moves from one list to the next with neither in between, and
ending it twice is harmless: a queue stays usable, and can always be closed. From Python 3.12 on, Ctrl-C at
the end of a loop's turn can skip the `with` or `try` around that loop, so such loops get a function of their own.
"""
