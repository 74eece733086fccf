#include "io/output_format.h"

#include "core/strided.h"
#include "io/hdf5.h"

#include <hdf5_hl.h>

namespace fusion {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr Index largest_chunk_bytes = 64 << 20;

/// Names may be in any script.
Handle in_utf8(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_char_encoding(properties, H5T_CSET_UTF8));
  return properties;
}

class Attributes {
public:
  explicit Attributes(hid_t file) : file(file) {}

  void set(Text name, bool value) const { set(name, Element::boolean, {}, &value); }
  void set(Text name, Index value) const { set(name, Element::integer, {}, &value); }
  void set(Text name, double value) const { set(name, Element::real, {}, &value); }
  void set(Text name, const std::vector<double> &list) const {
    const hsize_t count = list.size();
    set(name, Element::real, {&count, 1}, list.data());
  }
  void set(Text name, const std::string &text) const { set(name, text.c_str()); }
  void set(Text name, Text text) const {
    const Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    write(name, type, {}, static_cast<const void *>(&text));
  }

private:
  void set(Text name, Element element, std::span<const hsize_t> shape, const void *data) const {
    write(name, hdf5::type_of(element), shape, data);
  }

  void write(Text name, hid_t type, std::span<const hsize_t> shape, const void *data) const {
    const Handle attribute(H5Acreate2(file, name, type, hdf5::make_space(shape),
                                      in_utf8(H5P_ATTRIBUTE_CREATE), H5P_DEFAULT));
    if (data)
      check(H5Awrite(attribute, type, data));
  }

  hid_t file;
};

/// Our own names hold a dot, which no param's can.
void write_provenance(hid_t file, const Provenance &provenance) {
  const Attributes attributes(file);
  attributes.set("fusion.format_version", output_format_version);
  attributes.set("fusion.compiler_version", provenance.program.compiler_version);
  attributes.set("fusion.program", provenance.program.name);
  attributes.set("fusion.spec", provenance.program.source);
  for (const Params::Entry &entry : provenance.params.all())
    std::visit([&](const auto &value) { attributes.set(entry.info.name, value); },
               Params::value_of(entry));
}

Handle create_scale(hid_t file, const std::string &name, const Axis &axis, Points points) {
  std::vector<double> coordinates(axis.count(points));
  for (Index i = 0; i < std::ssize(coordinates); ++i)
    coordinates[i] = axis.coordinate(points, i);
  const hsize_t count = coordinates.size();
  const Element element = axis.kind == AxisKind::range ? Element::integer : Element::real;
  Handle scale(H5Dcreate2(file, name.c_str(), hdf5::type_of(element), hdf5::make_space({&count, 1}),
                          in_utf8(H5P_LINK_CREATE), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Dwrite(scale, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, coordinates.data()));
  check(H5DSset_scale(scale, name.c_str()));
  return scale;
}

Handle create_records(hid_t file, const OutputItem &item, const Box &whole, Index records_a_chunk) {
  const Array &array = *item.array;
  std::vector<hsize_t> shape = {0}, limit = {H5S_UNLIMITED};
  std::vector<hsize_t> chunk = {static_cast<hsize_t>(records_a_chunk)};
  const std::vector<Index> block =
      hdf5::block_shape(array.rank, whole, largest_chunk_bytes / bytes_of(array.element));
  for (int dim = 0; dim < array.rank; ++dim) {
    shape.push_back(whole[dim].size());
    limit.push_back(whole[dim].size());
    chunk.push_back(block[dim]);
  }
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(creation, array.rank + 1, chunk.data()));
  // Parallel writes need their chunks to exist, and nothing is gained by filling those first.
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  const Handle space(H5Screate_simple(array.rank + 1, shape.data(), limit.data()));
  return Handle(H5Dcreate2(file, item.name, hdf5::type_of(array.element), space,
                           in_utf8(H5P_LINK_CREATE), creation, H5P_DEFAULT));
}

void attach(hid_t dataset, int dim, hid_t scale, const std::string &name) {
  check(H5DSattach_scale(dataset, scale, dim));
  check(H5DSset_label(dataset, dim, name.c_str()));
}

void write_structure(hid_t file, const Domain &domain, std::span<const OutputItem> items,
                     Index records_a_chunk) {
  const Handle time = create_records(file, items[0], {}, records_a_chunk);
  check(H5DSset_scale(time, items[0].name));
  std::map<std::string, Handle> scales;
  for (const OutputItem &item : items.subspan(1)) {
    const Array &array = *item.array;
    const Handle dataset = create_records(file, item, domain.whole(array), records_a_chunk);
    attach(dataset, 0, time, items[0].name);
    for (int dim = 0; dim < array.rank; ++dim) {
      const Axis &axis = domain.axis(array, dim);
      const Points points = array.dims[dim].points;
      const std::string name = axis.name + (points == Points::half ? "_half" : "");
      if (!scales.contains(name))
        scales[name] = create_scale(file, name, axis, points);
      attach(dataset, dim + 1, scales[name], name);
    }
  }
}

} // namespace

void create_output_file(const std::string &path, const Domain &domain, const Provenance &provenance,
                        std::span<const OutputItem> items, Index records_a_chunk) {
  const Handle access = hdf5::file_access();
  // The oldest format that allows an attribute, such as a long list, of more than 64 kB.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  write_provenance(file, provenance);
  write_structure(file, domain, items, records_a_chunk);
  file.close();
}

} // namespace fusion
