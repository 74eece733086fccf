"""Describes an output to ParaView.

Its readers take neither complex numbers nor, reliably, a part of a dataset. So a second file has a
virtual dataset for each record, which copies nothing; only complex and bool items are copied.
"""

import os
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import h5py
import numpy as np

from .grids import Mapping
from .items import Item


def _refer(parent: Element, dataset: h5py.Dataset) -> None:
    SubElement(
        parent,
        "DataItem",
        Format="HDF",
        NumberType="Int" if dataset.dtype.kind == "i" else "Float",
        Precision=str(dataset.dtype.itemsize),
        Dimensions=" ".join(map(str, dataset.shape)),
    ).text = f"{Path(dataset.file.filename).name}:{dataset.name}"


def _solid(item: Item) -> tuple[int, ...]:
    """Its shape as that of a mesh in three dimensions."""
    return (1, 1, *(len(axis.points) for axis in item.space))[-3:]


def _record(data: h5py.Group, item: Item, number: int) -> dict[str, h5py.Dataset]:
    record, whole = item.record(number), item.dataset
    if whole.dtype.kind not in "fi":
        values = record.read().reshape(_solid(item))
        parts = {"_re": values.real, "_im": values.imag} if item.is_complex else {"": values}
        named = {item.name + end: part for end, part in parts.items()}
        return {
            n: data.create_dataset(f"{item.name}/{n}.{number}", data=v) for n, v in named.items()
        }
    layout = h5py.VirtualLayout(_solid(item), whole.dtype)
    source = os.path.relpath(whole.file.filename, Path(data.file.filename).parent)
    # HDF5 takes a percent sign in these names for a pattern.
    layout[...] = h5py.VirtualSource(source.replace("%", "%%"), whole.name, whole.shape)[
        record.key()
    ]
    return {item.name: data.create_virtual_dataset(f"{item.name}.{number}", layout)}


def _series(data: h5py.Group, items: list[Item], mapping: Mapping) -> Element:
    """The items have the same points."""
    model = items[0]
    shape = [len(axis.points) for axis in model.space]
    grid = mapping.grid_of(model)
    places = grid.places if grid else np.meshgrid(*(a.points for a in model.space), indexing="ij")
    padded = [*places, np.zeros(shape), np.zeros(shape)][:3]
    points = data.create_dataset(
        "fusion.points", data=np.stack(padded, -1).reshape(-1, 3), dtype=float
    )
    name = ", ".join(item.name for item in items)
    series = Element("Grid", Name=name, GridType="Collection", CollectionType="Temporal")
    sizes = " ".join(map(str, _solid(model)))
    times = model.axes[0].points
    for number in range(len(times)) if model.moves else [model.held["time"]]:
        frame = SubElement(series, "Grid", Name=name, GridType="Uniform")
        SubElement(frame, "Time", Value=repr(float(times[number])))
        SubElement(frame, "Topology", TopologyType="3DSMesh", Dimensions=sizes)
        _refer(SubElement(frame, "Geometry", GeometryType="XYZ"), points)
        for item in items:
            for label, dataset in _record(data, item, number).items():
                _refer(SubElement(frame, "Attribute", Name=label, Center="Node"), dataset)
    return series


def write(items: list[Item], mapping: Mapping, path: Path) -> None:
    """The items have one to three axes of space."""
    meshes: dict[object, list[Item]] = {}
    for item in items:
        meshes.setdefault(tuple((a.name, a.points.tobytes()) for a in item.space), []).append(item)
    root = Element("Xdmf", Version="2.0")
    domain = SubElement(root, "Domain")
    # XDMF ends a file's name at its first colon.
    with h5py.File(path.with_name(path.name.replace(":", "_") + ".data"), "w") as data:
        for number, alike in enumerate(meshes.values()):
            domain.append(_series(data.create_group(str(number)), alike, mapping))
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
