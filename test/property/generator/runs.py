"""The ways in which to run a random spec."""

from typing import NamedTuple

from harness import EXCHANGES

from .axes import sizes_of


class Restart(NamedTuple):
    """The run takes checkpoints, loses its last, and goes on from the one before on other ranks."""

    every: int
    ranks: int


class Run(NamedTuple):
    settings: tuple[str, ...]  # Each is `name=value`.
    ranks: int
    threads: int
    tiny_tiles: bool
    options: tuple[str, ...] = ()  # For the program.
    small_machine: bool = False  # Its nodes are small, and its messages short.
    split: tuple[str, ...] = ()  # More options, which are dropped if the program refuses them.
    restart: Restart | None = None
    plain: bool = False  # It is of the program built with -O0.


def _settings(scope, tiny, steps):
    values = sizes_of(scope, tiny) | {"steps": steps, "width": scope.one_of(0, 2)}
    values |= {"flag": scope.one_of("true", "false"), "model": scope.one_of("a", "b")}
    values |= {"twist": scope.random.randint(-2, 3)}
    return tuple(f"{name}={value}" for name, value in values.items())


def _options(scope):
    """Left to itself, the planner would seldom split an axis that is transformed."""
    order = ("--prefer", ",".join(map(str, scope.some(scope.axes, 4))))
    options = ("--exchange", scope.one_of(*EXCHANGES), "--time-depth", scope.one_of("2", "3", "32"))
    options += ("--integrals", scope.one_of("auto", "reduce", "local"))
    return options + order * scope.chance(0.6)


def _mosaic(scope, decomposition, ranks):
    """Nor would it often split such small arrays' axes as one."""
    if "batches" not in scope.features or not scope.chance(0.8):
        return ()
    name, (*tiled, last) = decomposition
    if ranks % 2 == 0 and ranks > 2 and scope.chance(0.5):
        return ("--split", f"{name}={'+'.join(map(str, tiled))}:{ranks // 2},{last}:2")
    tiled += [last] * scope.chance(0.6)
    return ("--split", f"{name}={'+'.join(map(str, tiled))}:{ranks}")


def runs_of(scope, decomposition):
    """`decomposition` is the name and the axes of the first, if the spec has batches."""

    def spread(settings, ranks, threads, tiny_tiles):
        options, mosaic = _options(scope), _mosaic(scope, decomposition, ranks)
        return Run(settings, ranks, threads, tiny_tiles, options, scope.chance(0.4), mosaic)

    # Only tiny tiles make such small arrays go through several steps at once.
    is_explicit = "explicit" in scope.features
    steps = scope.one_of(5, 7, 9) if is_explicit else scope.one_of(2, 3, 5, 7)
    usual, tiny = _settings(scope, False, steps), _settings(scope, True, steps)
    restart = Restart(scope.random.randint(steps // 2, steps - 1), scope.one_of(1, 2, 3, 5))
    plain = spread(scope.one_of(usual, tiny), scope.one_of(1, 2, 3), 1, scope.chance(0.3))
    spreads = [
        spread(usual, scope.one_of(2, 3, 4, 6), 2, is_explicit or scope.chance(0.7)),
        spread(tiny, scope.one_of(3, 4, 5, 7), 1, scope.chance(0.3)),
    ]
    scope.random.shuffle(spreads)
    return (
        Run((), 1, scope.one_of(1, 2, 3), tiny_tiles=is_explicit or scope.chance(0.5)),
        spreads[0],
        spreads[1]._replace(restart=restart),
        plain._replace(plain=True),
    )
