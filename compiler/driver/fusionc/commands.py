"""What each command that takes a spec or a capture does, given its parsed arguments."""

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
from .toolchain import Toolchain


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


def _module(args: Namespace, options: Options) -> bytes:
    """For the commands that take `--capture`."""
    if not args.capture:
        return stages.import_spec(args.spec, options)
    from .capturing.modules import capturing

    step, skip = args.capture_step or 0, args.capture_skip or 0
    return capturing(args.spec, options, args.capture, step, skip)


def _put(text: bytes, args: Namespace) -> None:
    if args.output:
        _destination(args.output, args.spec).write_bytes(text)
    else:
        sys.stdout.buffer.write(text)


def _deliver(args: Namespace, tools: Toolchain, product: build.Product) -> None:
    if args.emit == "cpp":
        _put(product.source(), args)
    elif args.emit == "project":
        from . import project

        project.write(product, args.output or Path(f"{args.spec.stem}-project"))
    else:
        from . import library

        library.write(product, tools, args.output or Path())


def compile_(args: Namespace) -> int:
    options, tools = _options(args), toolchain.chosen()
    module = _module(args, options)
    if args.emit in ("field", "dist", "loops"):
        _put(stages.show(module, options, targets.describe(options.target, tools), args.emit), args)
    elif args.emit or options.library:
        with build.prepared(module, options, tools) as product:
            _deliver(args, tools, product)
    else:
        program = _destination(args.output or Path(args.spec.stem), args.spec)
        build.build(module, options, tools, program)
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
    program = build.cached(_module(args, options), options, tools, args.spec.stem)
    if args.output:
        build.install(program, _destination(args.output, args.spec))
    ranks, threads, words = args.ranks or 1, args.threads, args.for_program
    if args.tuning and (
        tuned := tunings.recall(args.spec, options, program, words, args.ranks, threads)
    ):
        print(f"fusionc: as tuned: {tuned}", file=sys.stderr)
        ranks, threads, words = tuned.ranks, tuned.threads, [*tuned.words(), *words]
    # mpirun hides the terminal from the ranks.
    if ranks > 1 and sys.stderr.isatty() and not any(w.startswith("--progress") for w in words):
        words = ["--progress", "bar", *words]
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
            tolerance=Tolerance.chosen(args.rtol, args.atol, options.single),
            scratch=Path(scratch),
        )
        return verify(trial)


def replay(args: Namespace) -> int:
    from .capturing import modules, stored
    from .capturing.replay import Replay
    from .differences import Tolerance

    capture, tools = stored.load(args.path), toolchain.chosen()
    options = _options(args)._replace(defines=(*capture.defines, *args.defines))
    if args.precision is None:
        options = options._replace(single=capture.single)
    tolerance = Tolerance.chosen(args.rtol, args.atol, options.single or capture.single)
    with tempfile.TemporaryDirectory(prefix="fusionc-replay-") as scratch:
        module, where = modules.replaying(capture, options, args.edited, args.line, Path(scratch))
        trial = Replay(capture, where, stages.emit_manifest(module), tolerance, Path(scratch))
        trial.stage_inputs()
        program = build.cached(module, options, tools, "replay")
        trial.run([str(program), *args.for_program], args.repeats, args.ranks, args.threads, tools)
        matches = trial.check()
        trial.print_times()
    return 0 if matches else 1
