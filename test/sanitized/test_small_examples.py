"""Every example runs and restarts with no report from ASan or UBSan. scripts/sanitize runs this."""

from pathlib import Path

import pytest

from harness import EXAMPLES, TINY_TILES, compile_spec, launch, succeeded

CHECKS = {
    # A program holds no MLIR, so it may poison memory, as its runtime does around what it maps.
    # MPI's libraries have no frame pointers, so only the slow unwinder can tell their leaks.
    "ASAN_OPTIONS": "fast_unwind_on_malloc=0",
    "LSAN_OPTIONS": f"suppressions='{Path(__file__).with_name('leaks.txt')}'",
}
# Checked code is a hundred times slower. An example that is not here runs as it stands.
SMALL = {
    "advect4d": "Nr=9 Ntheta=8 Nvarphi=7 Nv=10 steps=2",
    "advect_lines": "N=9 steps=2",
    "alfven_solve": "Nr=21 M=3 steps=3",
    "cyclone": "Ntheta=24 Nv=8 Nmu=3 t_end=0.15",
    "diocotron": "Nr=19 Ntheta=16 t_end=0.3",
    "edge_species": "Nx=14 Ny=10 Ns=5 steps=2",
    "flux_tube": "Nx=4 Ny=4 Ntheta=8 Nv=4 Nmu=2 steps=2",
    "fullwave": "Nx=37 Nz=29 steps=5",
    "gysela5d": "Nr=11 Ntheta=12 Nvarphi=8 Nv=8 Nmu=2 t_end=32",
    "hasegawa_wakatani": "N=16 duration=0.15",
    "heat3d": "N=13 steps=5",
    "itg_screw_pinch": "Nr=11 Ntheta=12 Nz=5 Nv=8 t_end=32",
    "nemorb_filter": "Ns=5 Nchi=32 Nphi=16 steps=2",
    "poisson_bench": "N=17 steps=2",
    "poisson_disk": "N=12",
    "poisson_hex": "N=12",
    "poisson_hollow": "N=16 steps=2",
    "slab_response": "Nz=8 Nv=8 Nmu=3 t_end=0.6",
    "solovev": "N=16",
    "vlasov_poisson": "Nx=12 Nv=21 t_end=0.3",
    "xmode": "Nx=45 Ny=23 duration=1",
    "xmode_kernel": "Nx=21 Ny=13 steps=5",
}


@pytest.mark.parametrize("spec", sorted(EXAMPLES.glob("*.fus")), ids=lambda spec: spec.stem)
def test_example(spec, tmp_path):
    program = compile_spec(spec, tmp_path / "program")
    assert b"__asan_report_load8" in program.read_bytes(), "run this through scripts/sanitize"
    words = SMALL.get(spec.stem, "").split()
    succeeded(launch(program, *words, "--out", "one", env=CHECKS))
    words += ["--out", "three", "--checkpoint-every", "2"]
    succeeded(launch(program, *words, ranks=3, threads=2, env=CHECKS | TINY_TILES))
    succeeded(launch(program, *words, "--restart", env=CHECKS))
    assert {file.name for file in Path("three").glob("*.h5")} == {
        file.name for file in Path("one").glob("*.h5")
    }
