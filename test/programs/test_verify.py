"""`fusionc verify`. With no tolerance, the rounding of a reciprocal stands in for a fault."""

import numpy as np
import pytest

from fusionc.differences import Tolerance, differing_points
from harness import fusionc, succeeded, write_spec

SPEC = """\
param divisor = 3.0
grid g { x = periodic(0, 1, 16) }
field u[x] = index(x); field v[x]
run(dt: 1, steps: 6) {
  u = u[x+1]
  if step >= 2 { v = u/divisor }
  u += 1
}
output result { total = sum(u, x) }
"""


def test_verify(tmp_path):
    write_spec(tmp_path, SPEC)
    assert "on 3 ranks matches" in succeeded(fusionc("verify", "spec.fus")).stdout
    exact = ["--rtol", "0", "--atol", "0"]
    succeeded(fusionc("verify", "spec.fus", "divisor=4", *exact, "-n", "2"))

    done = fusionc("verify", "spec.fus", *exact)
    u = np.roll(np.arange(16.0), -3) + 2
    point = np.flatnonzero(u / 3 != u * (1 / 3))[0]
    assert done.returncode == 1
    assert (
        "spec.fus:6: error: this is the first statement whose result differs, in step 2"
        in done.stderr
    )
    assert f"'v' is {u[point] * (1 / 3)}, where -O0 gives {u[point] / 3}" in done.stderr
    assert f"at x = {point / 16:g} (index {point})" in done.stderr

    mistyped = fusionc("verify", "spec.fus", "diviser=4")
    assert (mistyped.returncode, "diviser" in mistyped.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "spec.fus"]


def test_fields_and_axes_with_the_names_of_an_output_s_own_datasets(tmp_path):
    write_spec(
        tmp_path,
        """\
param divisor = 3.0
grid g { x = nodes(0, 1, 4); y = nodes(0, 1, 3); step = range(2); y_half = range(5) }
field x_half[x+1/2] = x
field time[y+1/2, y_half, step] = 5*y_half*step*index(y)
run(dt: 1, steps: 1) { time = time/divisor }
""",
    )
    done = fusionc("verify", "spec.fus", "--rtol", "0", "--atol", "0", "-n", "1")
    assert done.returncode == 1
    assert (
        f"'time' is {5 * (1 / 3)}, where -O0 gives {5 / 3}, "
        "at y_half = 0.75 (index 1), y_half = 1 (index 1), step = 1 (index 1)"
    ) in done.stderr


@pytest.mark.parametrize(
    ("expected", "found", "wrong"),
    [
        ([100.0, 0.0, 0.0], [100.0, 0.09, 0.11], [False, False, True]),
        ([np.nan, np.nan, 1.0], [np.nan, 1.0, np.nan], [False, True, True]),
        ([np.inf, np.inf, 1.0], [np.inf, -np.inf, 2.0], [False, True, True]),
        ([1j, 1j], [1j, -1j], [False, True]),
        ([10**18, 5], [10**18 + 1, 5], [True, False]),
    ],
)
def test_what_counts_as_a_difference(expected, found, wrong):
    tolerance = Tolerance(relative=1e-3, absolute=0)
    assert list(differing_points(np.array(expected), np.array(found), tolerance)) == wrong
