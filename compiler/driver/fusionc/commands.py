"""What each command that takes a spec does, given its parsed arguments."""

import os
import signal
import sys
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

from . import build, launch, stages, targets, toolchain, tunings
from .errors import Failure
from .options import Options


def _options(args: Namespace) -> Options:
    return Options(
        args.target,
        args.optimize,
        args.debug,
        tuple(args.defines),
        args.reproducible,
        args.time_tiling,
        args.precision == "single",
        getattr(args, "library", False),
        tuple(args.links),
    )


def _destination(path: Path, spec: Path) -> Path:
    """Refuses, before any work is done, a place that cannot or must not be written."""
    if path.exists() and not path.is_file():
        raise Failure(f"cannot write '{path}': it is not a plain file; name one with -o")
    if path.suffix == ".fus" or (path.exists() and path.samefile(spec)):
        raise Failure(f"writing '{path}' could destroy a spec; name another file with -o")
    if not path.parent.is_dir():
        raise Failure(f"cannot write '{path}': there is no folder '{path.parent}'")
    if not os.access(path.parent, os.W_OK):
        raise Failure(f"cannot write '{path}': its folder is read-only")
    return path


def check(args: Namespace) -> int:
    stages.import_spec(args.spec, Options(defines=tuple(args.defines)))
    return 0


def compile_(args: Namespace) -> int:
    options, tools = _options(args), toolchain.chosen()
    module = stages.import_spec(args.spec, options)
    if args.emit == "project":
        from . import project

        with build.prepared(module, options, tools) as product:
            project.write(product, args.output or Path(f"{args.spec.stem}-project"))
        return 0
    if options.library and not args.emit:
        from . import library

        with build.prepared(module, options, tools) as product:
            library.write(product, tools, args.output or Path())
        return 0
    if not args.emit:
        program = _destination(args.output or Path(args.spec.stem), args.spec)
        build.build(module, options, tools, program)
        return 0
    if args.emit == "cpp":
        with build.prepared(module, options, tools) as product:
            text = product.source()
    else:
        text = stages.show(module, options, targets.describe(options.target, tools), args.emit)
    if args.output:
        _destination(args.output, args.spec).write_bytes(text)
    else:
        sys.stdout.buffer.write(text)
    return 0


def _become(start: launch.Launch) -> NoReturn:
    """The program takes this process's place, and with it the signals and the exit status."""
    sys.stdout.flush()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(start.command[0], start.command, start.environment)


def run(args: Namespace) -> int:
    if args.emit:
        return compile_(args)
    options, tools = _options(args), toolchain.chosen()
    module = stages.import_spec(args.spec, options)
    program = build.cached(module, options, tools, args.spec.stem)
    if args.output:
        build.install(program, _destination(args.output, args.spec))
    ranks, threads, words = args.ranks or 1, args.threads, args.for_program
    if args.tuning and (
        tuned := tunings.recall(args.spec, options, program, words, args.ranks, threads)
    ):
        print(f"fusionc: as tuned: {tuned}", file=sys.stderr)
        ranks, threads, words = tuned.ranks, tuned.threads, [*tuned.words(), *words]
    _become(launch.prepare([str(program), *words], ranks, threads, tools))


def tune(args: Namespace) -> int:
    from .tune import Tuner

    options, tools = _options(args), toolchain.chosen()
    module = stages.import_spec(args.spec, options)
    program = build.cached(module, options, tools, args.spec.stem)
    remarks = stages.remarks(module, options, targets.describe(options.target, tools))
    with tempfile.TemporaryDirectory(prefix="fusionc-tune-") as scratch:
        tuner = Tuner(program, args.for_program, tools, args.seconds, Path(scratch))
        winner = tuner.search(args.ranks, args.threads, "remark: tiled across" in remarks)
    tunings.save(args.spec, options, program, args.for_program, winner)
    print(f"saved for later runs of '{args.spec}' at these sizes on this machine: {winner}")
    return 0


def plan(args: Namespace) -> int:
    options, tools = _options(args), toolchain.chosen()
    module = stages.import_spec(args.spec, options)
    program = build.cached(module, options, tools, args.spec.stem)
    command = [str(program), "--dry-run", "--ranks", str(args.ranks), *["--json"] * args.json]
    threads = args.threads or launch.usual_threads(args.ranks)
    _become(launch.prepare([*command, *args.for_program], 1, threads, tools))


def explain(args: Namespace) -> int:
    from .explain import report

    options = _options(args)
    module = stages.import_spec(args.spec, options)
    target = targets.describe(options.target, toolchain.chosen())
    print(report(stages.remarks(module, options, target)))
    return 0


def verify(args: Namespace) -> int:
    from .differences import Tolerance
    from .verify import Trial, verify

    options = _options(args)
    rtol, atol = (1e-4, 1e-6) if options.single else (1e-9, 1e-12)
    module = stages.import_spec(args.spec, options)
    with tempfile.TemporaryDirectory(prefix="fusionc-verify-") as scratch:
        trial = Trial(
            module=module,
            name=args.spec.stem,
            options=options,
            tools=toolchain.chosen(),
            arguments=args.for_program,
            split=["--split", args.split] if args.split else [],
            ranks=args.ranks,
            threads=args.threads,
            tolerance=Tolerance(
                rtol if args.rtol is None else args.rtol, atol if args.atol is None else args.atol
            ),
            scratch=Path(scratch),
        )
        return verify(trial)
