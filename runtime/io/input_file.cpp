#include "io/input_file.h"

#include "io/checkpoint_format.h"
#include "io/output_format.h"

#include <filesystem>
#include <fmt/format.h>

namespace fusion::input {
namespace {

namespace fs = std::filesystem;
using hdf5::check;
using hdf5::Failure;
using hdf5::Handle;

bool has_version(hid_t file, Text attribute, Text what, Index newest) {
  const std::optional<double> version = number_attribute(file, attribute);
  if (version && *version > static_cast<double>(newest))
    throw Failure(fmt::format("it is {} of format version {:g}, but this program knows only "
                              "versions up to {}; compile it with a newer fusionc",
                              what, *version, newest));
  return version.has_value();
}

/// An item may already have a record that is not yet whole, so the length of `time` counts.
Index count_records(const File &file) {
  if (file.origin != Origin::output || check(H5Lexists(file.id, "time", H5P_DEFAULT)) == 0)
    return 0;
  const std::vector<hsize_t> shape = hdf5::shape_of(Handle(H5Dopen2(file.id, "time", H5P_DEFAULT)));
  return shape.empty() ? 0 : static_cast<Index>(shape[0]);
}

} // namespace

File::File(const std::string &path) {
  const Handle access = hdf5::file_access();
  if (H5Fis_hdf5(path.c_str()) == 0)
    throw Failure("it is not an HDF5 file");
  id = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  if (has_version(id, "fusion.checkpoint_version", "a checkpoint", checkpoint_version))
    origin = Origin::checkpoint;
  else if (has_version(id, "fusion.format_version", "an output", output_format_version))
    origin = Origin::output;
}

Edition look_at(const std::string &path) {
  std::error_code ignored; // Opening the file reports it.
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path found = is_folder ? fs::path(path) / index_name : fs::path(path);
  if (is_folder && !fs::exists(found, ignored))
    throw Failure("it is a folder, and has no 'index.h5' as that of a checkpoint does");
  const File file(found);
  if (file.origin != Origin::checkpoint)
    return {found, count_records(file)};
  const fs::path target = fs::canonical(found, ignored);
  return {target.empty() ? found : target, 0, true};
}

std::optional<double> number_attribute(hid_t object, Text name) {
  if (check(H5Aexists(object, name)) == 0)
    return std::nullopt;
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  double value = 0;
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1 ||
      H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) < 0)
    throw Failure(fmt::format("its attribute '{}' must be one number", name));
  return value;
}

} // namespace fusion::input
