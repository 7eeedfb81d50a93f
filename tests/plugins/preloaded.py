"""What forked commands find ready. SWI-Prolog is not among it: each starts its own."""

from importlib import import_module

from numba import njit

for name in """typer._adapters pandas scipy.sparse sklearn.isotonic sklearn.neighbors
matplotlib.figure protlog.cli.main protlog.cli.shortcut protlog.engine.facts
protlog.learners.estimator protlog.report.sharded""".split():
    import_module(name)

njit(lambda: 0)()  # Numba loads most of itself at its first use
