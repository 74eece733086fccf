"""What `read` finds in a file: anyone's HDF5, or an output or a checkpoint of an earlier run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from .errors import FusError, require
from .values import Type

FORMAT_VERSION = 1
TYPES = {"b": Type.INT, "i": Type.INT, "u": Type.INT, "f": Type.REAL, "c": Type.COMPLEX}


@dataclass
class Scale:
    points: np.ndarray
    kind: str | None  # only in our files, and not in those of early releases
    period: float | None


@dataclass
class Dataset:
    data: np.ndarray
    scales: list[dict[str, Scale]]  # of each dimension, by name
    has_records: bool
    is_state: bool  # a checkpoint, or one record of an output
    is_output: bool

    def at_record(self, record: int | None) -> "Dataset":
        require(self.has_records, "it has no records; leave out 'record:'")
        number, count = -1 if record is None else record, len(self.data)
        require(-count <= number < count, f"there is no record {number}; the file has {count}")
        return Dataset(self.data[number, ...], self.scales[1:], False, True, True)


@contextmanager
def opened(path: Path, name: str) -> Iterator[h5py.Dataset]:
    try:
        file = h5py.File(path, "r")
    except OSError:
        raise FusError(f"cannot open '{path}' as HDF5") from None
    with file:
        found = file.get(name)
        require(isinstance(found, h5py.Dataset), f"'{path}' has no dataset '{name}'")
        for source in found.virtual_sources() if found.is_virtual else []:
            part = path if source.file_name == "." else path.parent / source.file_name
            with opened(part, source.dset_name):
                pass  # HDF5 itself would give zeros for a missing one.
        yield found


def scale_of(scale: h5py.Dataset, ours: bool) -> Scale:
    attributes = scale.attrs if ours else {}
    kind = attributes.get("fusion.kind")
    kind = kind.decode() if isinstance(kind, bytes) else kind
    return Scale(scale[()], kind, attributes.get("fusion.period"))


def load(path: str, name: str, type: Type) -> Dataset:
    with opened(Path(path, "index.h5") if Path(path).is_dir() else Path(path), name) as found:
        checkpoint = found.file.attrs.get("fusion.checkpoint_version")
        version = checkpoint or found.file.attrs.get("fusion.format_version")
        require(
            (version or 0) <= FORMAT_VERSION, f"'{path}' has the newer format version {version}"
        )
        stored = TYPES.get(found.dtype.kind)
        require(stored, f"dataset '{name}' does not hold numbers")
        require(stored <= type, f"dataset '{name}' is {stored.word}, but is read as {type.word}")
        data = np.asarray(found[()])
        fits = type is not Type.INT or data.dtype != np.uint64 or not np.any(data >= 2**63)
        require(fits, f"dataset '{name}' holds a number that is too large for an int")
        scales = [
            {key or s.name.rpartition("/")[2]: scale_of(s, bool(version)) for key, s in dim.items()}
            for dim in found.dims
        ]
        is_output = bool(version and not checkpoint)
        has_records = is_output and data.ndim > 0 and (found.name == "/time" or "time" in scales[0])
        if has_records:
            data = data[: len(found.file["time"])]
            require(len(data), f"'{path}' has no records")
        return Dataset(data.astype(type.dtype), scales, has_records, bool(checkpoint), is_output)
