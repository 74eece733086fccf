"""Draws seeded cases from the generator."""

import hypothesis

from generator import random_cases


def for_cases(seed, count):
    """Decorates `check(case)` so that a call gives it `count` cases, the same ones each time."""
    settings = hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    given = hypothesis.given(case=random_cases(seed))
    return lambda check: hypothesis.seed(seed)(settings(given(check)))
