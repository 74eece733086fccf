"""What the tests of checkpoints share: a spec with every kind of state, and ways to stop it."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py

from harness import ENVIRONMENT, HUNG_AFTER_SECONDS, launch_command

SPEC = """\
param Nx = 12
param Ny = 10
param width = 1.0
param steps = 40
param dt = 0.01
param nu = 0.1
param every = 7
param spoil = -1       # the step that makes a NaN
grid g { x = nodes(0, width, Nx), y = periodic(0, 1, Ny) }
decompose d[x, y]
field u[g] = sin(pi*x) * cos(2*pi*y) + noise(3, g)
field B[y, x+1/2]
field z[y]: complex = exp(2i*pi*y)
field visits[x]: int
field total
field medium[g] = 1 + x*y
check nu*maxval(medium, g) < 0.5, "unstable"
boundary u[x] = dirichlet(t), dirichlet(2)
start {
  total = 2
  print "starting"
}
run(dt: dt, steps: steps) {
  B = 0.9*B + dt*diff(u, x)
  u += nu*medium*(u[x+1] + u[x-1] + u[y+1] + u[y-1] - 4*u) + dt*sin(t)
  z *= exp(1i*dt*total)
  visits += 1 where index(x) == step % Nx
  total += dt*maxval(u, g)
  u = sqrt(-1.0) where step == spoil and index(x) >= 5 and index(y) >= 3
}
output history(every: 1) { total, damping = nu*total, line = u[y: 0] }
output movie(every: every) { u, B }
output small(every: 5, precision: single, stride: 2, compress: true) { u, z, visits, total }
output events(when: step % 9 == 4) { z }
output last { u, B, z, visits, medium }
"""


def bits(folder):
    """Every dataset of every output in a folder."""
    found = {}
    for path in sorted(Path(folder).glob("*.h5")):
        with h5py.File(path) as file:
            found |= {(path.stem, k): (v.shape, v[()].tobytes()) for k, v in file.items()}
    assert found
    return found


def differing(expected, found):
    """The datasets whose bits differ between two folders."""
    left, right = bits(expected), bits(found)
    return [key for key in sorted(left | right) if left.get(key) != right.get(key)]


def checkpoints(folder):
    """The oldest first."""
    return sorted(Path(folder).glob("checkpoints/step-*[0-9]"))


def wait_for(condition):
    deadline = time.monotonic() + HUNG_AFTER_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


class Job(contextlib.AbstractContextManager):
    """A program that runs beside the test."""

    def __init__(self, program, *arguments, ranks=1, env=None):
        command, env = launch_command(program, *arguments, ranks=ranks, env=env)
        self.ranks = ranks
        self.process = subprocess.Popen(
            [str(word) for word in command],
            env=os.environ | ENVIRONMENT | env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def workers(self):
        """The process ids of the ranks."""
        if self.ranks == 1:
            return [self.process.pid]
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return sorted(int(word) for path in lists for word in path.read_text().split())

    def end(self):
        """Its status, and its standard error."""
        errors = self.process.communicate(timeout=HUNG_AFTER_SECONDS)[1]
        return self.process.returncode, errors

    def __exit__(self, *_):
        if self.process.poll() is None:
            for worker in self.workers():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
            self.process.kill()
            self.end()
