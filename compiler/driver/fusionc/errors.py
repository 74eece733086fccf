"""Failures that end a command with one message."""

import difflib
import shlex
import subprocess
import tempfile
from collections.abc import Iterable


class Failure(Exception):
    """Its text is shown after `fusionc: error:`."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class Reported(Exception):
    """Another program has already told the user what is wrong."""

    def __init__(self, status: int) -> None:
        super().__init__()
        self.status = status


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    names = list(dict.fromkeys(known))
    if near := difflib.get_close_matches(name, names, 1):
        return f"; did you mean '{near[0]}'?"
    return f"; choose from {', '.join(names)}" if names else "; there are none"


def save_details(done: subprocess.CompletedProcess[bytes], given: bytes = b"") -> str:
    """Keeps a failed command, what it printed and what it was given. Returns the file's path."""
    command = shlex.join(map(str, done.args))
    heading = f"$ {command}\nexit status {done.returncode}\n\n".encode(errors="replace")
    with tempfile.NamedTemporaryFile(prefix="fusionc-", suffix=".log", delete=False) as file:
        file.write(heading + done.stderr + done.stdout)
        if given:
            file.write(b"\n--- its input ---\n" + given)
        return file.name


def our_bug(what: str, done: subprocess.CompletedProcess[bytes], given: bytes = b"") -> Failure:
    return Failure(
        f"{what}. This is a bug in fusionc, not a fault in the spec; please report it with "
        f"{save_details(done, given)}"
    )


def broken_toolchain(what: str, done: subprocess.CompletedProcess[bytes]) -> Failure:
    return Failure(
        f"{what}, so the toolchain is at fault, not the spec. Check CXX and MPICXX, or run "
        f"'fusionc doctor'; the details are in {save_details(done)}"
    )
