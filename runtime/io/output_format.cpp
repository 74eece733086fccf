#include "io/output_format.h"

#include "io/attributes.h"
#include "io/driver.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5_hl.h>

namespace fusion {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr Index largest_small_record = 64 << 10, batch_bytes = 128 << 10, largest_batch = 256;
constexpr Index largest_chunk_bytes = 64 << 20;
constexpr Text version_name = "fusion.format_version";

Handle create_records(hid_t file, const StoredItem &item) {
  std::vector<hsize_t> shape = {0}, limit = {H5S_UNLIMITED};
  for (int dim = 0; dim < item.rank; ++dim) {
    shape.push_back(item.whole[dim].size());
    limit.push_back(item.whole[dim].size());
  }
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(creation, item.rank + 1, item.chunk().data()));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  if (item.compressed) {
    check(H5Pset_shuffle(creation));
    check(H5Pset_deflate(creation, compression_level));
  }
  const Handle space(H5Screate_simple(item.rank + 1, shape.data(), limit.data()));
  return Handle(H5Dcreate2(file, item.name, item.type(), space, hdf5::in_utf8(H5P_LINK_CREATE),
                           creation, H5P_DEFAULT));
}

void write_structure(hid_t file, const Domain &domain, std::span<const StoredItem> items) {
  const Handle time = create_records(file, items[0]);
  check(H5DSset_scale(time, items[0].name));
  Scales scales(file);
  for (const StoredItem &item : items.subspan(1)) {
    const Handle dataset = create_records(file, item);
    Scales::attach(dataset, 0, time, items[0].name);
    for (int dim = 0; dim < item.rank; ++dim)
      scales.attach(dataset, dim + 1, Scale(domain, *item.array, dim, item.stride));
  }
}

template <class T>
std::vector<T> values_of(hid_t file, Text name, hid_t type) {
  const Handle dataset(H5Dopen2(file, name, H5P_DEFAULT));
  std::vector<T> values(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))));
  if (!values.empty())
    check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

/// The datasets that can grow.
std::set<std::string> items_in(hid_t file) {
  std::set<std::string> names;
  for (const std::string &name : hdf5::list_datasets(file)) {
    hsize_t limit[H5S_MAX_RANK] = {};
    const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    check(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), nullptr, limit));
    if (limit[0] == H5S_UNLIMITED)
      names.insert(name);
  }
  return names;
}

/// The dataset that `Scales` made for this label and attached; empty if there is none.
std::string attached_scale(hid_t file, hid_t dataset, int dim, std::string name) {
  for (; H5Lexists(file, name.c_str(), H5P_DEFAULT) > 0; name.insert(0, "fusion."))
    if (H5DSis_attached(dataset, Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), dim) > 0)
      return name;
  return "";
}

void require_same_scales(hid_t file, hid_t dataset, const Domain &domain, const StoredItem &item) {
  for (int dim = 0; dim < item.rank; ++dim) {
    const Scale scale(domain, *item.array, dim, item.stride);
    const double extent = scale.coordinates.back() - scale.coordinates.front();
    const std::string name = attached_scale(file, dataset, dim + 1, scale.name);
    if (name.empty() ||
        !std::ranges::equal(values_of<double>(file, name.c_str(), H5T_NATIVE_DOUBLE),
                            scale.coordinates,
                            [&](double a, double b) { return same_coordinate(a, b, extent); }))
      throw FileFailure(
          fmt::format("its item '{}' has other points along '{}'", item.name, scale.name));
  }
}

/// Gives its number of records.
hsize_t require_same(hid_t file, const Domain &domain, const StoredItem &item) {
  const auto differs = [&](const std::string &how) {
    return FileFailure(fmt::format("its item '{}' {}", item.name, how));
  };
  const Handle dataset(H5Dopen2(file, item.name, H5P_DEFAULT));
  const std::vector<hsize_t> shape = hdf5::shape_of(dataset);
  const auto found = std::span(shape).subspan(1);
  std::vector<hsize_t> wanted(item.rank);
  std::transform(item.whole.dims, item.whole.dims + item.rank, wanted.begin(),
                 std::mem_fn(&Interval::size));
  if (!std::ranges::equal(found, wanted))
    throw differs(
        fmt::format("has shape ({}), not ({})", fmt::join(found, ", "), fmt::join(wanted, ", ")));
  if (check(H5Tequal(Handle(H5Dget_type(dataset)), item.type())) == 0)
    throw differs("has another type or precision");
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_nfilters(creation) != (item.compressed ? 2 : 0))
    throw differs(item.compressed ? "is not compressed" : "is compressed");
  std::vector<hsize_t> chunk(shape.size());
  if (H5Pget_chunk(creation, item.rank + 1, chunk.data()) < 0 || chunk != item.chunk())
    throw differs("has been rewritten in other chunks");
  require_same_scales(file, dataset, domain, item);
  return shape[0];
}

} // namespace

StoredItem::StoredItem(const Domain &domain, const OutputItem &item, Storage storage)
    : name(item.name), array(item.array), rank(array->rank), stride(storage.stride),
      single(storage.single && array->element >= Element::real && !is_single(array->element)),
      // A compressed chunk cannot grow in place, so it holds one record: too few for a scalar.
      compressed(storage.compress && rank > 0), whole(thinned(domain.whole(*array))) {}

Box StoredItem::thinned(const Box &box) const {
  const auto before = [&](Index end) { return end > 0 ? (end - 1) / stride + 1 : 0; };
  Box kept{};
  for (int dim = 0; dim < rank; ++dim)
    kept[dim] = {before(box[dim].begin), before(box[dim].end)};
  return kept;
}

View StoredItem::view_of(const Array &source) const {
  View view(source);
  for (int dim = 0; dim < rank; ++dim)
    view.strides[dim] *= whole[dim].size() > 1 ? stride : 1;
  return view;
}

bool StoredItem::is_small() const { return record_bytes() <= largest_small_record; }

Index StoredItem::batch() const {
  return std::clamp<Index>(batch_bytes / record_bytes(), 1, largest_batch);
}

Handle StoredItem::type() const { return hdf5::type_of(array->element, single); }

/// A compressed chunk is made whole in the scratch.
Index StoredItem::chunk_points() const {
  return (compressed ? hdf5::piece_bytes : largest_chunk_bytes) / bytes_of(array->element);
}

std::vector<hsize_t> StoredItem::chunk() const {
  std::vector<hsize_t> shape = {static_cast<hsize_t>(is_small() && !compressed ? batch() : 1)};
  std::ranges::copy(hdf5::block_shape(rank, whole, chunk_points()), std::back_inserter(shape));
  return shape;
}

std::vector<Box> StoredItem::chunk_boxes() const {
  return hdf5::blocks_of(rank, whole, chunk_points());
}

void create_output_file(const std::string &path, const Domain &domain, const Provenance &provenance,
                        std::span<const StoredItem> items) {
  hdf5::WrittenFile file(path, OrderedFile::Use::create);
  hdf5::Attributes(file).set(version_name, output_format_version);
  write_provenance(file, provenance);
  write_structure(file, domain, items);
  file.close();
}

std::vector<Index> recorded_steps(const std::string &path, const Domain &domain,
                                  std::span<const StoredItem> items) {
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
  if (const Index version = hdf5::Attributes(file).integer(version_name);
      version != output_format_version)
    throw FileFailure(version == 0 ? "it is not an output of fusionc"
                                   : fmt::format("it has format version {}", version));
  std::set<std::string> found = items_in(file);
  hsize_t records = H5S_UNLIMITED;
  for (const StoredItem &item : items) {
    if (found.erase(item.name) == 0)
      throw FileFailure(fmt::format("it has no item '{}'", item.name));
    records = std::min(records, require_same(file, domain, item));
  }
  if (!found.empty())
    throw FileFailure(fmt::format("its item '{}' is no longer in the spec", *found.begin()));
  std::vector<Index> steps = values_of<Index>(file, items[1].name, H5T_NATIVE_INT64);
  steps.resize(records);
  return steps;
}

void set_records(hid_t dataset, Index records) {
  std::vector<hsize_t> shape = hdf5::shape_of(dataset);
  shape[0] = records;
  check(H5Dset_extent(dataset, shape.data()));
}

} // namespace fusion
