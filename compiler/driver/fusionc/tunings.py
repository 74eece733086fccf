"""What `fusionc tune` has found, kept in the cache by spec, build options, machine and sizes."""

import contextlib
import hashlib
import json
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from . import cache, launch, targets
from .options import Options

# A user who gives the first has settled the second too.
OVERRULED_BY = {"--prefer": "--split"}


class Tuning(NamedTuple):
    ranks: int
    threads: int
    settings: dict[str, list[str]]  # For options of the program, each of which may repeat.

    def words(self) -> list[str]:
        return [word for name, all_ in self.settings.items() for v in all_ for word in (name, v)]

    def __str__(self) -> str:
        return shlex.join(["-n", str(self.ranks), "-j", str(self.threads), *self.words()])


def _path(spec: Path, options: Options) -> Path:
    key = spec.read_bytes(), options, targets.identity("native"), launch.Machine.here().cores
    return cache.root() / "tunings" / f"{hashlib.sha256(ascii(key).encode()).hexdigest()[:32]}.json"


def _sizes(program: Path, words: list[str]) -> object:
    """The axes' sizes, which tell runs apart better than params do: most of those are physics."""
    done = subprocess.run([program, "--dry-run", "--json", *words], capture_output=True)
    with contextlib.suppress(ValueError):  # The run itself will say what is wrong.
        return json.loads(done.stdout)["axes"]
    return None


def _load(path: Path) -> list[tuple[object, Tuning]]:
    """The latest first. A file that is missing or spoilt holds none."""
    try:
        entries: list[dict[str, Any]] = json.loads(path.read_bytes())
        found = [(entry["sizes"], Tuning(**entry["tuning"])) for entry in entries]
        return [(sizes, tuning) for sizes, tuning in found if str(tuning)]
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return []


def save(spec: Path, options: Options, program: Path, words: list[str], tuning: Tuning) -> None:
    path, sizes = _path(spec, options), _sizes(program, words)
    others = [(its, old) for its, old in _load(path) if (its, old[:2]) != (sizes, tuning[:2])]
    entries = [{"sizes": its, "tuning": each._asdict()} for its, each in [(sizes, tuning), *others]]
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        json.dump(entries, file, indent=2)
    Path(file.name).replace(path)


def recall(
    spec: Path,
    options: Options,
    program: Path,
    words: list[str],
    ranks: int | None,
    threads: int | None,
) -> Tuning | None:
    """The latest that suits this launch, less the settings that the user has given."""
    given = {word.partition("=")[0] for word in words}
    given |= {OVERRULED_BY[word] for word in given & OVERRULED_BY.keys()}
    # A split is written for a number of ranks.
    ranks = ranks or (1 if "--split" in given else None)
    threads = threads or launch.asked_threads()
    known = [
        (sizes, tuning)
        for sizes, tuning in _load(_path(spec, options))
        if ranks in (None, tuning.ranks) and threads in (None, tuning.threads)
    ]
    sizes = _sizes(program, words) if known else None
    for its, tuning in known:
        if sizes and its == sizes:
            kept = {name: values for name, values in tuning.settings.items() if name not in given}
            return tuning._replace(settings=kept)
    return None
