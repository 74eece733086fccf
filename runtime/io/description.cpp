#include "io/description.h"

#include "io/attributes.h"

#include <cmath>
#include <hdf5_hl.h>

namespace fusion {

using hdf5::check;
using hdf5::Handle;

/// Our own names hold a dot, which no param's can.
void write_provenance(hid_t file, const Provenance &provenance) {
  const hdf5::Attributes attributes(file);
  attributes.set("fusion.compiler_version", provenance.program.compiler_version);
  attributes.set("fusion.program", provenance.program.name);
  attributes.set("fusion.spec", provenance.program.source);
  if (!provenance.changes.empty())
    attributes.set("fusion.changes", provenance.changes);
  for (const Params::Entry &entry : provenance.params.all())
    std::visit([&](const auto &value) { attributes.set(entry.info.name, value); },
               Params::value_of(entry));
}

Text kind_name(AxisKind kind) {
  constexpr Text names[] = {"periodic",      "nodes",          "cells",
                            "range",         "gauss_legendre", "gauss_laguerre",
                            "gauss_hermite", "modes",          "half_modes"};
  return names[static_cast<int>(kind)];
}

Scale::Scale(const Domain &domain, const Array &array, int dim, Index stride)
    : axis(&domain.axis(array, dim)) {
  const Points points = array.dims[dim].points;
  name = axis->name + (points == Points::half ? "_half" : "");
  for (Index i = 0; i < axis->count(points); i += stride)
    coordinates.push_back(axis->coordinate(points, i));
}

bool same_coordinate(double a, double b, double extent) {
  return std::abs(a - b) <= 1e-12 * std::max(std::abs(a), std::abs(extent));
}

Handle Scales::create(const Scale &scale) const {
  const Axis &axis = *scale.axis;
  const hsize_t count = scale.coordinates.size();
  const Element element = axis.kind == AxisKind::range ? Element::integer : Element::real;
  std::string name = scale.name;
  while (taken.contains(name) || check(H5Lexists(file, name.c_str(), H5P_DEFAULT)) > 0)
    name.insert(0, "fusion.");
  Handle dataset(H5Dcreate2(file, name.c_str(), hdf5::type_of(element),
                            hdf5::make_space({&count, 1}), hdf5::in_utf8(H5P_LINK_CREATE),
                            H5P_DEFAULT, H5P_DEFAULT));
  check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                 scale.coordinates.data()));
  check(H5DSset_scale(dataset, scale.name.c_str()));
  const hdf5::Attributes attributes(dataset);
  attributes.set("fusion.kind", kind_name(axis.kind));
  if (axis.wraps() || axis.kind == AxisKind::modes || axis.kind == AxisKind::half_modes)
    attributes.set("fusion.period", axis.length());
  return dataset;
}

void Scales::attach(hid_t dataset, int dim, const Scale &scale) {
  // The half points of `x` have the same label as an axis named `x_half`.
  const std::string key = scale.axis->name + "." + scale.name;
  if (!made.contains(key))
    made[key] = create(scale);
  attach(dataset, dim, made[key], scale.name);
}

void Scales::attach(hid_t dataset, int dim, hid_t scale, const std::string &name) {
  check(H5DSattach_scale(dataset, scale, dim));
  check(H5DSset_label(dataset, dim, name.c_str()));
}

} // namespace fusion
