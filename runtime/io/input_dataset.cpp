#include "io/input_dataset.h"

#include "core/text.h"
#include "io/attributes.h"
#include "io/description.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fmt/format.h>
#include <functional>
#include <hdf5_hl.h>

namespace fusion::input {
namespace {

using hdf5::check;
using hdf5::Failure;
using hdf5::Handle;

/// A compressed chunk is inflated whole for each piece that is read of it, unless the cache has
/// room for it and for the neighbour that a piece may reach into.
Handle open_dataset(hid_t file, const std::string &name) {
  const hid_t found = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
  if (found < 0)
    throw Failure("there is no such dataset" + suggest(name, hdf5::list_datasets(file)));
  Handle dataset(found);
  const Handle creation(H5Dget_create_plist(dataset));
  if (check(H5Pget_nfilters(creation)) == 0)
    return dataset;
  hsize_t chunk[H5S_MAX_RANK];
  std::size_t bytes = H5Tget_size(Handle(H5Dget_type(dataset)));
  for (const hsize_t size : std::span(chunk, check(H5Pget_chunk(creation, H5S_MAX_RANK, chunk))))
    bytes *= size;
  dataset.close();
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  check(H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT,
                           2 * bytes + 8 * hdf5::piece_bytes, H5D_CHUNK_CACHE_W0_DEFAULT));
  return Handle(H5Dopen2(file, name.c_str(), access));
}

bool is_complex(hid_t type) {
  const auto has_part = [&](Text name) {
    const int member = H5Tget_member_index(type, name);
    return member >= 0 && H5Tget_member_class(type, member) == H5T_FLOAT;
  };
  return H5Tget_class(type) == H5T_COMPOUND && H5Tget_nmembers(type) == 2 && has_part("r") &&
         has_part("i");
}

/// The narrowest element that holds a dataset's values. Bools count as ints.
Element element_of(hid_t dataset, const std::string &what) {
  const Handle type(H5Dget_type(dataset));
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_INTEGER && kind != H5T_ENUM && kind != H5T_FLOAT && !is_complex(type))
    throw Failure(what + " does not hold real numbers, nor a compound of 'r' and 'i'");
  // netCDF's readers apply these silently, so the stored numbers are not those that the user sees.
  for (const Text attribute : {"scale_factor", "add_offset"})
    if (check(H5Aexists(dataset, attribute)) > 0)
      throw Failure(fmt::format("{} is packed with '{}'; save it unpacked", what, attribute));
  if (kind == H5T_COMPOUND)
    return Element::complex;
  return kind == H5T_FLOAT ? Element::real : Element::integer;
}

void require_filters(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  for (int number = 0; number < check(H5Pget_nfilters(creation)); ++number) {
    char name[64] = "";
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, number, nullptr, nullptr, nullptr, sizeof name, name, nullptr);
    if (H5Zfilter_avail(filter) <= 0)
      throw Failure(fmt::format("this HDF5 lacks its compression filter {} '{}'; save it with gzip "
                                "or uncompressed",
                                filter, name));
  }
}

/// Gives the number of values. HDF5 would silently clip an int that does not fit.
hsize_t read_box(hid_t dataset, std::span<const Interval> box, Element element, void *values) {
  std::vector<hsize_t> start, count;
  for (const Interval interval : box) {
    start.push_back(interval.begin);
    count.push_back(interval.size());
  }
  const Handle in_file(H5Dget_space(dataset)), transfer(H5Pcreate(H5P_DATASET_XFER));
  if (!box.empty())
    check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  bool clipped = false;
  const auto note = [](H5T_conv_except_t, hid_t, hid_t, void *, void *, void *result) {
    *static_cast<bool *>(result) = true;
    return H5T_CONV_UNHANDLED;
  };
  if (element == Element::integer)
    check(H5Pset_type_conv_cb(transfer, note, &clipped));
  check(
      H5Dread(dataset, hdf5::type_of(element), hdf5::make_space(count), in_file, transfer, values));
  if (clipped)
    throw Failure("it holds a number that is too large for an int; read it as a real");
  return check(H5Sget_select_npoints(in_file));
}

std::string path_of(hid_t object) {
  char path[1024] = "";
  H5Iget_name(object, path, sizeof path);
  return path;
}

/// A scale that was given no name goes by that of its dataset.
std::string name_of_scale(hid_t scale) {
  char name[1024] = "";
  if (H5DSget_scale_name(scale, name, sizeof name) > 0 && name[0] != '\0')
    return normalised(name);
  return normalised(std::filesystem::path(path_of(scale)).filename().string());
}

std::vector<Handle> scales_of(hid_t dataset, unsigned dim) {
  std::vector<Handle> scales;
  const auto note = [](hid_t, unsigned, hid_t scale, void *result) {
    H5Iinc_ref(scale);
    static_cast<std::vector<Handle> *>(result)->emplace_back(scale);
    return 0;
  };
  if (check(H5DSget_num_scales(dataset, dim)) > 0)
    check(H5DSiterate_scales(dataset, dim, nullptr, note, &scales));
  return scales;
}

std::optional<AxisKind> kind_of(hid_t scale, const std::string &what) {
  const std::string word = hdf5::Attributes(scale).text("fusion.kind");
  if (word.empty())
    return std::nullopt;
  for (int kind = 0; kind <= static_cast<int>(AxisKind::half_modes); ++kind)
    if (word == kind_name(static_cast<AxisKind>(kind)))
      return static_cast<AxisKind>(kind);
  throw Failure(fmt::format("{} is of the unknown kind '{}'", what, word));
}

} // namespace

Dataset::Dataset(const Edition &edition, const std::string &name, Element element)
    : element(element), file(edition.path), id(open_dataset(file.id, name)),
      stored(element_of(id, "it")), sources(id, file.origin == Origin::checkpoint) {
  if (stored == Element::complex && element != stored)
    throw Failure("it holds complex numbers; assign it to a complex field, or use 'read_complex'");
  if (stored > element)
    throw Failure("it holds reals, but is read as ints; write 'round(read(...))'");
  require_filters(id);
  for (const hsize_t size : hdf5::shape_of(id))
    shape.push_back(static_cast<Index>(size));
  is_item = file.origin == Origin::output && rank() > 0 &&
            (path_of(id) == "/time" || std::ranges::count(scale_names(0), "time") > 0);
  if (is_item && edition.records == 0)
    throw Failure("the file has no records");
  if (is_item && shape[0] < edition.records)
    throw Failure(fmt::format("it has {}, but the file's 'time' has {}",
                              counted(shape[0], "record"), edition.records));
  if (is_item)
    shape[0] = edition.records;
  if (H5Sget_simple_extent_npoints(Handle(H5Dget_space(id))) == 0)
    throw Failure("it is empty");
}

void Dataset::choose_record(std::optional<Index> wanted) {
  if (!has_records())
    throw Failure(file.origin == Origin::checkpoint
                      ? "a checkpoint has no records; leave out 'record:'"
                      : "it has no records, as an item of an output has; leave out 'record:'");
  const Index count = shape[0], number = wanted.value_or(-1);
  if (number < -count || number >= count)
    throw Failure(fmt::format("there is no record {}; the file has {}, so 'record:' may be from {} "
                              "to {}",
                              number, counted(count, "record"), -count, count - 1));
  record = number < 0 ? number + count : number;
  shape.erase(shape.begin());
}

std::vector<std::string> Dataset::scale_names(int dim) const {
  std::vector<std::string> names;
  for (const Handle &scale : scales_of(id, dim + record.has_value()))
    names.push_back(name_of_scale(scale));
  return names;
}

Scale Dataset::scale(int dim, const std::string &name) const {
  const std::vector<Handle> scales = scales_of(id, dim + record.has_value());
  const hid_t found = *std::ranges::find(scales, name, name_of_scale);
  const std::string what = "its scale '" + name + "'";
  const Element holds = element_of(found, what);
  if (holds == Element::complex)
    throw Failure(what + " does not hold real numbers");
  require_filters(found);
  Scale scale{name, std::vector<double>(H5Sget_simple_extent_npoints(Handle(H5Dget_space(found))))};
  std::vector<double> &points = scale.points;
  check(H5Dread(found, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, points.data()));
  Sources(found, file.origin == Origin::checkpoint).require_all();
  if (has_records() && dim == 0 && std::ssize(points) > shape[0])
    points.resize(shape[0]);
  if (std::ssize(points) != shape[dim])
    throw Failure(fmt::format("{} has {} points, not {}", what, points.size(), shape[dim]));

  scale.falls = points.front() > points.back();
  if (scale.falls)
    std::ranges::reverse(points);
  const double span = points.back() - points.front();
  if (!std::isfinite(span) ||
      std::ranges::adjacent_find(points, std::not_fn(std::less())) != points.end())
    throw Failure(what + " must be finite, and rise or fall strictly");
  scale.has_ints = holds == Element::integer;
  if (file.origin == Origin::foreign)
    return scale;
  scale.kind = kind_of(found, what);
  scale.may_be_strided = scale.kind && file.origin == Origin::output;
  scale.period = number_attribute(found, "fusion.period").value_or(0);
  if (scale.kind == AxisKind::periodic && !(scale.period > span && std::isfinite(scale.period)))
    throw Failure(what + " is periodic, so it needs a 'fusion.period' that is longer than it");
  return scale;
}

void Dataset::read(std::span<const Interval> box, std::byte *values) {
  std::vector<Interval> in_file(box.begin(), box.end());
  if (record)
    in_file.insert(in_file.begin(), {*record, *record + 1});
  const bool widens = element == Element::complex && stored != element;
  const hsize_t count = read_box(id, in_file, widens ? Element::real : element, values);
  sources.require(in_file);
  auto *parts = reinterpret_cast<double *>(values);
  for (hsize_t number = count; widens && number-- > 0;) {
    parts[2 * number] = parts[number];
    parts[2 * number + 1] = 0;
  }
}

std::string show_shape(const std::vector<Index> &shape) {
  std::vector<std::string> sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), [](Index size) { return std::to_string(size); });
  return "(" + join(sizes, ", ") + ")";
}

} // namespace fusion::input
