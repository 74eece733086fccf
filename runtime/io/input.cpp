#include "io/input.h"

#include "core/strided.h"
#include "core/text.h"
#include "io/hdf5.h"

#include <cmath>
#include <filesystem>
#include <fmt/format.h>
#include <hdf5_hl.h>

namespace fusion {
namespace {

using hdf5::check;
using hdf5::Failure;
using hdf5::Handle;

std::string show_shape(const std::vector<hsize_t> &shape) {
  std::vector<std::string> sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), [](hsize_t size) { return std::to_string(size); });
  return "(" + join(sizes, ", ") + ")";
}

std::vector<std::string> datasets_in(hid_t file) {
  std::vector<std::string> names;
  const auto note = [](hid_t group, const char *name, const H5L_info_t *, void *result) {
    if (const hid_t id = H5Dopen2(group, name, H5P_DEFAULT); id >= 0) {
      H5Dclose(id);
      static_cast<std::vector<std::string> *>(result)->emplace_back(name);
    }
    return 0;
  };
  check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names));
  return names;
}

void require_real(hid_t dataset, const std::string &what) {
  const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(dataset)));
  if (kind != H5T_INTEGER && kind != H5T_FLOAT)
    throw Failure(what + " does not hold real numbers");
  if (H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))) == 0)
    throw Failure(what + " is empty");
  // netCDF's readers apply these silently, so the stored numbers are not those that the user sees.
  for (const Text attribute : {"scale_factor", "add_offset"})
    if (check(H5Aexists(dataset, attribute)) > 0)
      throw Failure(fmt::format("{} is packed with '{}'; save it unpacked", what, attribute));
}

/// Runs an action on a real dataset, and names the file and the dataset in what goes wrong.
template <class Action>
void with_dataset(const DatasetName &name, Site site, Action action) {
  try {
    const Handle access = hdf5::file_access();
    if (H5Fis_hdf5(name.path.c_str()) == 0)
      throw Failure("it is not an HDF5 file");
    const Handle file(H5Fopen(name.path.c_str(), H5F_ACC_RDONLY, access));
    const hid_t found = H5Dopen2(file, name.dataset.c_str(), H5P_DEFAULT);
    if (found < 0)
      throw Failure("there is no such dataset" + suggest(name.dataset, datasets_in(file)));
    const Handle dataset(found);
    require_real(dataset, "it");
    action(dataset);
  } catch (const Failure &failure) {
    throw Error(
        fmt::format("cannot read '{}' from '{}': {}", name.dataset, name.path, failure.what()),
        site);
  }
}

void read_reals(hid_t dataset, hid_t in_memory, hid_t in_file, void *values) {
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
  check(H5Dread(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values));
}

std::vector<double> all_values(hid_t dataset) {
  std::vector<double> values(check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)))));
  read_reals(dataset, H5S_ALL, H5S_ALL, values.data());
  return values;
}

struct NamedScale {
  std::string name;
  Handle dataset;
};

/// A scale that was given no name goes by that of its dataset.
std::string name_of_scale(hid_t scale) {
  char name[1024] = "";
  if (H5DSget_scale_name(scale, name, sizeof name) > 0 && name[0] != '\0')
    return normalised(name);
  H5Iget_name(scale, name, sizeof name);
  return normalised(std::filesystem::path(name).filename().string());
}

std::vector<NamedScale> scales_of(hid_t dataset, unsigned dim) {
  std::vector<NamedScale> scales;
  const auto note = [](hid_t, unsigned, hid_t scale, void *result) {
    H5Iinc_ref(scale);
    static_cast<std::vector<NamedScale> *>(result)->push_back(
        {name_of_scale(scale), Handle(scale)});
    return 0;
  };
  if (check(H5DSget_num_scales(dataset, dim)) > 0)
    check(H5DSiterate_scales(dataset, dim, nullptr, note, &scales));
  return scales;
}

/// Takes the name that it matches out of `positions`. Its stride is 1, or -1 if the scale falls.
Table::Scale read_scale(hid_t dataset, unsigned dim, std::vector<std::string> &positions) {
  std::vector<std::string> names;
  for (const NamedScale &scale : scales_of(dataset, dim)) {
    names.push_back("'" + scale.name + "'");
    const auto position = std::ranges::find(positions, scale.name);
    if (position == positions.end() || position->empty())
      continue;
    position->clear();
    const std::string what = "its scale " + names.back();
    require_real(scale.dataset, what);
    std::vector<double> points = all_values(scale.dataset);
    if (const hsize_t size = hdf5::shape_of(dataset)[dim]; points.size() != size)
      throw Failure(fmt::format("{} has {} points, not {}", what, points.size(), size));
    const bool falls = points.front() > points.back();
    if (falls)
      std::ranges::reverse(points);
    if (!std::isfinite(points.back() - points.front()) ||
        std::ranges::adjacent_find(points, std::not_fn(std::less())) != points.end())
      throw Failure(what + " must be finite, and rise or fall strictly");
    return {std::move(points), static_cast<int>(position - positions.begin()), falls ? -1 : 1};
  }
  if (names.empty())
    throw Failure(fmt::format("its dimension {} has no dimension scale attached", dim + 1));
  throw Failure(fmt::format("no position names the scale of its dimension {}, which is {}", dim + 1,
                            join(names, " or ")));
}

} // namespace

void read_array(const Domain &domain, Memory &memory, Array &array, const DatasetName &name,
                Site site) {
  with_dataset(name, site, [&](hid_t dataset) {
    const Box whole = domain.whole(array);
    std::vector<hsize_t> shape;
    std::vector<std::string> axes;
    for (int dim = 0; dim < array.rank; ++dim) {
      shape.push_back(whole[dim].size());
      axes.push_back(domain.axis(array, dim).name +
                     (array.dims[dim].points == Points::half ? "+1/2" : ""));
    }
    if (const std::vector<hsize_t> found = hdf5::shape_of(dataset); found != shape)
      throw Failure(fmt::format("it has shape {}, but [{}] has shape {}", show_shape(found),
                                join(axes, ", "), show_shape(shape)));
    const Index bytes = bytes_of(Element::real);
    for (const Box &block : hdf5::blocks_of(array.rank, array.owned, hdf5::piece_bytes / bytes)) {
      std::byte *buffer = memory.scratch(volume(array.rank, block) * bytes);
      const hdf5::Selection selection(dataset, std::span(block.dims, array.rank));
      read_reals(dataset, selection.in_memory, selection.in_file, buffer);
      copy(Element::real, array.rank, block, View(array),
           View(buffer, Element::real, array.rank, block));
    }
  });
}

Table read_table(const DatasetName &name, const std::vector<std::string> &positions, Site site) {
  Table table;
  with_dataset(name, site, [&](hid_t dataset) {
    const std::vector<hsize_t> shape = hdf5::shape_of(dataset);
    if (shape.size() != positions.size())
      throw Failure(fmt::format("it has shape {}, which takes one position for each dimension, but "
                                "is read at ({})",
                                show_shape(shape), join(positions, ", ")));
    table.values = all_values(dataset);
    std::vector<std::string> unused = positions;
    Index stride = std::ssize(table.values);
    for (unsigned dim = 0; dim < shape.size(); ++dim) {
      Table::Scale &scale = table.scales.emplace_back(read_scale(dataset, dim, unused));
      stride /= std::ssize(scale.points);
      table.first += scale.stride < 0 ? (std::ssize(scale.points) - 1) * stride : 0;
      scale.stride *= stride;
    }
  });
  return table;
}

} // namespace fusion
