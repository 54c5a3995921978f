"""Decides when queued work runs.

One lock guards every timeline and every executor, so that a signal, the work that it frees and the failures that it
spreads are one step. Nothing blocks and no user code is called under it. Consequences are noted in `state.failing` and
`state.with_ready_work` and worked off by `state.settle`, so a chain of any length needs no recursion.

Ctrl-C can cut a step short at any call or loop. So work is always in one of its executor's lists, and ending it twice
is harmless; `steps` rebuilds all else from those lists. From Python 3.12 on, Ctrl-C at the end of a loop's turn can
skip the `with` or `try` around that loop, so such loops get a function of their own.
"""
