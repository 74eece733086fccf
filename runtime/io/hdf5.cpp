#include "io/hdf5.h"

#include "core/strided.h"

namespace fusion::hdf5 {
namespace {

/// The system's own words, where HDF5's account of a failed call quotes them.
std::string reason_in(std::string_view account) {
  constexpr std::string_view opening = "error message = '";
  const std::size_t found = account.find(opening);
  if (found == std::string_view::npos)
    return std::string(account);
  account.remove_prefix(found + opening.size());
  return std::string(account.substr(0, account.find('\'')));
}

} // namespace

void fail() {
  std::string reason = "HDF5 gives no reason";
  const auto innermost = [](unsigned depth, const H5E_error2_t *error, void *result) {
    if (depth == 0 && error->desc)
      *static_cast<std::string *>(result) = reason_in(error->desc);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &reason);
  throw Failure(reason);
}

Handle::~Handle() {
  if (id >= 0)
    H5Idec_ref(id);
}

void Handle::close() {
  if (id >= 0)
    check(H5Idec_ref(release()));
}

void start() {
  H5dont_atexit();
  H5open();
}

Handle file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  return access;
}

Handle type_of(Element element, bool single) {
  const hid_t real = single || is_single(element) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  if (element == Element::boolean) {
    Handle type(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : {0, 1})
      check(H5Tenum_insert(type, value ? "TRUE" : "FALSE", &value));
    return type;
  }
  if (parts_in(element) == 2) {
    Handle type(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(real)));
    check(H5Tinsert(type, "r", 0, real));
    check(H5Tinsert(type, "i", H5Tget_size(real), real));
    return type;
  }
  return Handle(H5Tcopy(element == Element::integer ? H5T_NATIVE_INT64 : real));
}

std::vector<std::string> list_datasets(hid_t file) {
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

Handle make_space(std::span<const hsize_t> shape) {
  return Handle(shape.empty()
                    ? H5Screate(H5S_SCALAR)
                    : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

std::vector<hsize_t> shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

Selection::Selection(hid_t dataset, std::span<const Interval> box)
    : in_file(H5Dget_space(dataset)) {
  hsize_t start[max_rank + 1], count[max_rank + 1];
  for (std::size_t dim = 0; dim < box.size(); ++dim) {
    start[dim] = box[dim].begin;
    count[dim] = box[dim].size();
  }
  in_memory = make_space({count, box.size()});
  if (std::ranges::any_of(box, &Interval::empty)) {
    check(H5Sselect_none(in_file));
    check(H5Sselect_none(in_memory));
  } else if (!box.empty()) {
    check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, nullptr, count, nullptr));
  }
}

std::vector<Index> block_shape(int rank, const Box &box, Index most_points) {
  std::vector<Index> shape(rank);
  for (int dim = rank - 1; dim >= 0; --dim) {
    const Index size = box[dim].size(), blocks = (size + most_points - 1) / most_points;
    shape[dim] = (size + blocks - 1) / blocks;
    most_points = blocks > 1 ? 1 : most_points / size;
  }
  return shape;
}

std::vector<Box> blocks_of(int rank, const Box &box, Index most_points) {
  if (volume(rank, box) == 0)
    return {};
  const std::vector<Index> shape = block_shape(rank, box, most_points);
  std::vector<Box> blocks = {box};
  for (int dim = 0; dim < rank; ++dim)
    for (const Box &block : std::exchange(blocks, {}))
      for (Index begin = box[dim].begin; begin < box[dim].end; begin += shape[dim])
        blocks.push_back(with(block, dim, intersect({begin, begin + shape[dim]}, box[dim])));
  return blocks;
}

} // namespace fusion::hdf5
