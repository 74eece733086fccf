#include "io/input_sources.h"

#include "core/text.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fmt/format.h>
#include <optional>

namespace fusion::input {
namespace {

namespace fs = std::filesystem;
using hdf5::check;
using hdf5::Failure;
using hdf5::Handle;

constexpr int deepest_nesting = 8;

/// The text that an HDF5 call writes into a buffer, whose length it gives if there is none.
template <class Call>
std::string text_from(Call call) {
  std::string text(check(call(nullptr, 0)), '\0');
  check(call(text.data(), text.size() + 1));
  return text;
}

/// A source's name without its escapes. One with `%b` stands for a series of sources, whose first
/// missing member ends the dataset, so it needs no check.
std::optional<std::string> plain_name(const std::string &pattern) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_escape = pattern[at] == '%';
    at += is_escape;
    if (is_escape && pattern[at] == 'b')
      return std::nullopt;
    name += pattern[at];
  }
  return name;
}

std::vector<Interval> bounds_of(hid_t space) {
  hsize_t first[H5S_MAX_RANK], last[H5S_MAX_RANK];
  if (H5Sget_select_type(space) != H5S_SEL_HYPERSLABS ||
      H5Sget_select_bounds(space, first, last) < 0)
    return {};
  std::vector<Interval> bounds;
  for (int dim = 0; dim < check(H5Sget_simple_extent_ndims(space)); ++dim) {
    if (last[dim] == H5S_UNLIMITED)
      return {};
    bounds.push_back({static_cast<Index>(first[dim]), static_cast<Index>(last[dim]) + 1});
  }
  return bounds;
}

/// The folders in which HDF5 looks before that of the virtual dataset.
std::vector<fs::path> prefixes(const fs::path &home) {
  constexpr std::string_view origin = "${ORIGIN}";
  const Text setting = std::getenv("HDF5_VDS_PREFIX");
  std::vector<fs::path> folders;
  for (std::string folder : split(setting ? setting : "", ':'))
    folders.emplace_back(folder.starts_with(origin) ? folder.replace(0, origin.size(), home / "")
                                                    : folder);
  return folders;
}

} // namespace

Sources::Sources(hid_t dataset, bool beside, int depth) : beside(beside), depth(depth) {
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) != H5D_VIRTUAL)
    return;
  if (depth > deepest_nesting)
    throw Failure("virtual datasets are nested too deeply");
  path = text_from([&](char *text, std::size_t size) { return H5Fget_name(dataset, text, size); });
  std::size_t count = 0;
  check(H5Pget_virtual_count(creation, &count));
  for (std::size_t number = 0; number < count; ++number) {
    const auto name_from = [&](auto *getter) {
      return plain_name(text_from(
          [&](char *text, std::size_t size) { return getter(creation, number, text, size); }));
    };
    const auto file = name_from(H5Pget_virtual_filename), name = name_from(H5Pget_virtual_dsetname);
    if (!file || !name)
      continue;
    Source &source = unchecked.emplace_back(Source{*file, *name, {}, {}});
    source.bounds = bounds_of(Handle(H5Pget_virtual_vspace(creation, number)));
    if (const hid_t taken = H5Pget_virtual_srcspace(creation, number); taken >= 0)
      source.taken = bounds_of(Handle(taken));
  }
}

void Sources::require(std::span<const Interval> box) {
  std::erase_if(unchecked, [&](const Source &source) {
    for (std::size_t dim = 0; dim < std::min(box.size(), source.bounds.size()); ++dim)
      if (intersect(box[dim], source.bounds[dim]).empty())
        return false;
    try {
      require(source);
    } catch (const Failure &failure) {
      throw Failure(fmt::format("a part of it is '{}' in '{}': {}", source.dataset, source.file,
                                failure.what()));
    }
    return true;
  });
}

/// Follows the search that HDF5 makes.
std::string Sources::find(const Source &source) const {
  if (source.file == ".")
    return path;
  std::error_code ignored;
  fs::path name = source.file;
  if (name.is_absolute() && !fs::exists(name, ignored))
    name = name.filename();
  const fs::path home = fs::absolute(path, ignored).parent_path();
  std::vector<fs::path> folders = prefixes(home);
  folders.push_back(home);
  if (!beside)
    folders.insert(folders.end(), {".", fs::canonical(path, ignored).parent_path()});
  for (const fs::path &folder : folders)
    if (fs::exists(folder / name, ignored))
      return folder / name;
  throw Failure("that file is missing");
}

void Sources::require(const Source &source) const {
  // HDF5 may have it open already, and then insists on the locking that it chose itself.
  const Handle access =
      source.file == "." ? hdf5::file_access() : Handle(H5Pcreate(H5P_FILE_ACCESS));
  const Handle file(H5Fopen(find(source).c_str(), H5F_ACC_RDONLY, access));
  const hid_t found = H5Dopen2(file, source.dataset.c_str(), H5P_DEFAULT);
  if (found < 0)
    throw Failure("there is no such dataset");
  const Handle dataset(found);
  const auto fits = [](Interval taken, hsize_t size) {
    return std::cmp_less_equal(taken.end, size);
  };
  if (!source.taken.empty() && !std::ranges::equal(source.taken, hdf5::shape_of(dataset), fits))
    throw Failure("that dataset is too small");
  Sources(dataset, beside, depth + 1).require_all();
}

} // namespace fusion::input
