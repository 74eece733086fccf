import sys
from pathlib import Path

import fus_2_plates
import h5py
import numpy as np
import plate
import pytest
from mpi4py import MPI

world = MPI.COMM_WORLD
first = np.add.outer(np.arange(8.0), 100 * np.arange(32.0))


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-5 if single else 1e-13)


def stepped(u, rate, count=1):
    for _ in range(count):
        u = u + rate * (np.roll(u, -1, 0) - u)
    return u


def refused(text, call, *arguments, status=2, **more):
    with pytest.raises(plate.Error, match=text) as caught:
        call(*arguments, **more)
    assert caught.value.status == status


# Instances of two libraries, on different ranks, all live at once.
with (
    plate.Instance(rate=0.25, weights=[0, 3]) as run,
    plate.Instance(MPI.COMM_SELF, rate=np.float64(0.5)) as alone,
    fus_2_plates.Instance(world, N=5) as other,
):
    single = run.layout("u").dtype is np.float32
    run.step(2)
    alone.step()
    other.step()
    close(run.get("u"), stepped(first, 0.25, 2))
    close(alone.view("u"), stepped(first, 0.5))
    close(other.get("u"), stepped(first[:5], 0.1))
    for each in [alone] * (world.rank == 0) + [run, other]:
        each.call("relax")
        u = each.get("u")
    close(2 * u - np.roll(u, -1, 0), stepped(first[:5], 0.1))

    # A field that the spec never changes has been hoisted, and must be read again.
    run.view("u")[...] = first[run.layout("u").box]
    run.view("conductivity")[...] = 1 + np.log(2)
    run.step()
    close(run.get("u"), stepped(first, 0.5))

    # The host's own decomposition and order.
    rows = np.array_split(np.arange(32), world.size)[world.rank]
    run.put("u", -first.T[rows], begin=[rows[0], 0], axes="y,x")
    run.call("scale", 0.5, 2)
    run.call("add_up")
    close(run.get("total"), -3 * first.sum() / 4)
    close(run.get("u", np.empty((2, 6), np.float32)[::-1, ::2], [3, 4]), -first[3:5, 4:7] / 4)
    assert run.get("hits").tolist() == [2] * 8

    # What the host writes on a Dirichlet wall does not count.
    run.put("rod", np.zeros(5))
    run.step()
    run.view("rod")[...] *= 2
    run.step()
    assert run.get("rod").tolist() == [3, 1.5, 3, 1.5, 3]

    refused("did you mean 'wave'", run.view, "wav")
    refused("must be a whole number", run.call, "scale", 1, 0.5)
    refused("cannot take numbers", run.call, "clear", 1)
    refused("8 points along 'x'", run.put, "u", first, [world.rank + 1, 0])
    refused("once the run has started", run.set_param, "N", 4)
    if world.size > 1:
        refused("leave out ghost points", run.put, "u", first[:4], [world.rank, 0])
    run.step(100)
    assert run.clock() == (6, 6.0, True)
    refused("has ended, at step 6", run.step)
    kept = alone.view("conductivity", writes=False)
assert (kept == 1).all() and not kept.flags.writeable
refused("has finished", run.step)
refused("unknown param 'M'", plate.Instance, M=1)

failing = plate.Instance()
failing.start()
refused(r"plate.fus:\d+:\d+: error: it has failed", failing.call, "fail", status=1)
refused("it has failed", failing.step, status=1)

for steps, option in [(3, ["--checkpoint-every", 100]), (6, ["--restart"])]:
    run = plate.Instance(steps=steps)
    run.set_option("--out", Path(sys.argv[1]))
    run.set_option(*option)
    with run:
        while not run.clock().ended:
            run.step()
with h5py.File(Path(sys.argv[1], "history.h5"), locking=False) as file:
    assert file["step"][()].tolist() == [0, 2, 4, 6]
    close(file["u"][-1], stepped(first, 0.1, 6))
if world.rank == 0:
    print("passed")
