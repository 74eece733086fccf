"""Writes the seeds and the dictionary of a fuzzer: `material.py TARGET FOLDER`.

Words come from the sources that define them, so a new keyword or option needs no change here.
"""

import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

SETTINGS = ["steps=1e3", "dt=-1.d-2", "on=true", 'file="a=b"', "mass=[1, .5]", "μ=3", "order=1"]
VALUES = [
    *SETTINGS,
    *("500", "1h30m", "23:50:00", "2-12:00:00", "y,μ", "x:3,y:2", "a=y+z:6,x:2\nb=y+z:6"),
    *("a=x:12\nb=y:4,z:3", "phi=multigrid(rtol: 1e-8, krylov: cg)", 'u=petsc("-ksp_type cg")'),
    "u=lowrank(eps: 1e-4, max_iterations: 9)",
]
COMMANDS = [
    " ".join(SETTINGS),
    "--out here --overwrite --params run.toml --progress lines --report r.json --trace t.json",
    "--restart --checkpoint-every 30m --walltime 23:50:00 --stage there",
    "--dry-run --ranks 64 --json --split a=x:64 --prefer x,y --exchange isend --integrals local",
    "--trial=5 --tile-kib 64 --time-depth 4 --solver u=direct -- -u_ksp_rtol -1e-3 -log_view",
    "--help",
]
PARAMS_FILES = [
    '\ufeff# run\r\nsteps\t= 5_000\r\nμ = 2\r\nmass = [1, 0.25, ]\nOn = true\nfile = "a\\u00e9"',
    "\"dt\" = -inf\n'steps' = 0x1F\nfile = '''\na'''\nDT = 6.02e+23",
    'file = """a\\\n b"""\nat = 1979-05-27T07:32:00.5-07:00\nday = 1979-05-27\nhour = 07:32:00',
    "a.b = {c = [[0o7], [0b1, nan]], d = 0x1.8p3}\n[run]\ndt = 1\n[[runs.all]]\ndt = 2",
]


def found(pattern, *globs):
    files = [file for glob in globs for file in sorted(ROOT.glob(glob))]
    return [word for file in files for word in re.findall(pattern, file.read_text(), re.MULTILINE)]


def spec():
    texts = found(r"(?s)\A.+", "examples/**/*.fus", "test/conformance/**/*.fus")
    texts += found(r"(?s)\A.+", "test/Frontend/**/*.fus", "test/Frontend/*.test")
    parts = [part for text in texts for part in re.split(r"(?m)^#--- .*\n", text)]
    # Comments would only draw mutations away from the code.
    seeds = [re.sub(r"(?m)^ *#.*\n| +#.*", "", part) for part in parts]
    seeds.append('#define N=2\nimport "lib.fus"\nlet a = b\n\fparam N = 1\nlet b = N\n')
    names = found(r'"([a-z][a-z0-9_ ]*)"', "compiler/Frontend/Formulas/Builtins.cpp")
    words = [word for text in names for word in text.split()]
    words += found(r'"([a-z][a-z0-9_]*)"', "compiler/Frontend/[FP]*/*.cpp")
    words += found(r'"([a-z][a-z0-9_]*)"', "compiler/Dialect/Field/FieldOps.td")
    words += found(r"'([^'\\ ]+)'", "dsl/Fusion.g4") + found(r"^\w+ (\w+)\(", "dsl/prelude.fus")
    words += ["#index\n", "#library\n", "#reproducible\n", "#define ", '\nimport "lib.fus"\n', "\f"]
    return seeds, [*words, "9223372036854775807", "4294967296", "2147483648", "1e308", "1e-320"]


def command_line():
    words = found(r'"(--[a-z-]+)"', "runtime/core/command_line.cpp")
    return [text.replace(" ", "\n") for text in COMMANDS], [f"\n{word}\n" for word in words]


def values():
    sources = "runtime/core/durations.cpp", "runtime/solve/methods.*", "runtime/solve/choice.cpp"
    return VALUES, [*found(r'"([a-z_]+)"', *sources), "1e308", "9223372036854775807"]


def params_file():
    return PARAMS_FILES, ['"""', "'''", "[[", "]]", "\\u", "\\U", "\\x", "inf", "nan", "\u2028"]


def main(target, folder):
    seeds, words = {f.__name__: f for f in (spec, command_line, values, params_file)}[target]()
    shutil.rmtree(folder / "seeds", ignore_errors=True)
    (folder / "seeds").mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / "seeds" / str(number)).write_bytes(seed.encode())
    spelt = ["".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(set(words))]
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in spelt))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
