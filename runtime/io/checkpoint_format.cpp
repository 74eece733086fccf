#include "io/checkpoint_format.h"

#include "core/strided.h"
#include "io/attributes.h"
#include "io/checksum.h"
#include "io/driver.h"

#include <fcntl.h>
#include <fmt/format.h>

namespace fusion {
namespace {

namespace fs = std::filesystem;
using hdf5::check;
using hdf5::Handle;

constexpr Text version_name = "fusion.checkpoint_version", manifest_name = "fusion.manifest";

/// What follows the end of the index's HDF5, so that damage is found before HDF5 reads any of it.
std::string seal_for(std::string_view contents) {
  return fmt::format("\nxxh3 {:016x}\n", Checksum::of(std::as_bytes(std::span(contents))));
}

std::uint64_t checksum_of(const File &file, Index offset, Index bytes) {
  Checksum checksum;
  std::vector<std::byte> buffer(std::min(bytes, hdf5::piece_bytes));
  for (Index done = 0; done < bytes; done += std::ssize(buffer)) {
    buffer.resize(std::min(bytes - done, std::ssize(buffer)));
    file.read(offset + done, buffer);
    checksum.add(buffer);
  }
  return checksum.value();
}

/// Names are the user's, and so have no dot, slash or percent sign.
std::string name_of(const Manifest::Field &field, const Box &box) {
  std::string name = field.name;
  for (std::size_t dim = 0; dim < field.shape.size(); ++dim)
    name += fmt::format(".{}", box[static_cast<int>(dim)].begin);
  return name;
}

Handle space_of(const Manifest::Field &field, const Box &box) {
  std::vector<hsize_t> shape(field.shape.size());
  std::transform(box.dims, box.dims + shape.size(), shape.begin(), std::mem_fn(&Interval::size));
  return hdf5::make_space(shape);
}

Handle create_dataset(hid_t file, const std::string &name, Element element, hid_t space,
                      hid_t creation = H5P_DEFAULT) {
  return Handle(H5Dcreate2(file, name.c_str(), hdf5::type_of(element), space,
                           hdf5::in_utf8(H5P_LINK_CREATE), creation, H5P_DEFAULT));
}

void create_scalar(hid_t file, const std::string &name, Element element, const void *value) {
  check(H5Dwrite(create_dataset(file, name, element, hdf5::make_space({})), hdf5::type_of(element),
                 H5S_ALL, H5S_ALL, H5P_DEFAULT, value));
}

Handle create_whole(hid_t file, const Manifest::Field &field) {
  const std::vector<hsize_t> shape(field.shape.begin(), field.shape.end());
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE)), space = hdf5::make_space(shape);
  for (const Manifest::Piece &piece : field.pieces) {
    hsize_t start[max_rank], count[max_rank];
    std::ranges::transform(piece.box.dims, start, &Interval::begin);
    std::ranges::transform(piece.box.dims, count, &Interval::size);
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start, nullptr, count, nullptr));
    check(H5Pset_virtual(creation, space, node_file_name(piece.node).c_str(),
                         name_of(field, piece.box).c_str(), space_of(field, piece.box)));
  }
  return create_dataset(file, field.name, field.element, hdf5::make_space(shape), creation);
}

void write_fields(hid_t file, const Manifest &manifest, double time, const Domain &domain,
                  std::span<const Array *const> arrays) {
  std::set<std::string> names;
  for (const Manifest::Field &field : manifest.fields)
    names.insert(field.name);
  Scales scales(file, names);
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    const Manifest::Field &field = manifest.fields[number];
    if (is_clock(field.name))
      continue;
    if (field.shape.empty()) {
      create_scalar(file, field.name, field.element, field.words.data());
      continue;
    }
    const Handle dataset = create_whole(file, field);
    for (int dim = 0; dim < arrays[number]->rank; ++dim)
      scales.attach(dataset, dim, Scale(domain, *arrays[number], dim));
  }
  // As in an output, unless the spec has these names for something else.
  if (H5Lexists(file, "time", H5P_DEFAULT) == 0)
    create_scalar(file, "time", Element::real, &time);
  if (H5Lexists(file, "step", H5P_DEFAULT) == 0)
    create_scalar(file, "step", Element::integer, &manifest.step);
}

/// Names the file in what goes wrong.
template <class Action>
auto in_file(const std::string &name, const Action &action) {
  try {
    return action();
  } catch (const FileFailure &cause) {
    throw FileFailure(fmt::format("{}: {}", name, cause.what()));
  }
}

} // namespace

std::string node_file_name(int node) { return fmt::format("node-{}.h5", node); }

std::vector<Manifest::Span> create_node_file(const fs::path &folder, int node,
                                             const Manifest &manifest,
                                             std::span<FieldPiece> pieces) {
  const fs::path path = folder / node_file_name(node);
  hdf5::WrittenFile structure(path, OrderedFile::Use::create);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  std::map<Index, Index> taken;
  for (auto &[number, piece] : pieces) {
    const Manifest::Field &field = manifest.fields[number];
    const Handle dataset = create_dataset(structure, name_of(field, piece.box), field.element,
                                          space_of(field, piece.box), creation);
    piece.offset = static_cast<Index>(H5Dget_offset(dataset));
    taken[piece.offset] = static_cast<Index>(H5Dget_storage_size(dataset));
  }
  structure.close();

  const File file(path, O_RDONLY);
  taken[file.size()] = 0;
  std::vector<Manifest::Span> gaps;
  Index end = 0;
  for (const auto &[offset, bytes] : taken) {
    if (offset > end)
      gaps.push_back({node, end, offset - end, checksum_of(file, end, offset - end)});
    end = offset + bytes;
  }
  return gaps;
}

void create_index(const fs::path &folder, const Manifest &manifest, double time,
                  const Domain &domain, std::span<const Array *const> arrays,
                  const Provenance &provenance) {
  hdf5::WrittenFile index(folder / index_name, OrderedFile::Use::create);
  const hdf5::Attributes attributes(index);
  attributes.set(version_name, checkpoint_version);
  attributes.set("fusion.t", time);
  attributes.set("fusion.step", manifest.step);
  attributes.set(manifest_name, to_json_text(manifest));
  write_provenance(index, provenance);
  write_fields(index, manifest, time, domain, arrays);
  index.close();

  File file(folder / index_name, O_RDWR);
  const std::string seal = seal_for(file.read_all());
  file.write(file.size(), std::as_bytes(std::span(seal)));
  file.close();
}

std::string read_index(const fs::path &folder) {
  return in_file(index_name, [&] {
    const fs::path path = folder / index_name;
    const std::string contents = File(path, O_RDONLY).read_all();
    const std::size_t sealed = contents.size() - std::min(contents.size(), seal_for("").size());
    if (!contents.ends_with(seal_for(std::string_view(contents).substr(0, sealed))))
      throw FileFailure("it has been cut short or changed, and fails its checksum");
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
    const hdf5::Attributes attributes(file);
    if (const Index version = attributes.integer(version_name); version > checkpoint_version)
      throw Error(fmt::format("'{}' has checkpoint format {}, from fusionc {}; this program reads "
                              "formats up to {}, so compile it with a later release",
                              path.string(), version, attributes.text("fusion.compiler_version"),
                              checkpoint_version));
    return attributes.text(manifest_name);
  });
}

void verify_nodes(const fs::path &folder, const Manifest &manifest, int part, int parts) {
  std::map<int, Index> sizes;
  for (const Manifest::Span &span : manifest.spans)
    sizes[span.node] += span.bytes;
  for (std::size_t number = part; number < manifest.spans.size(); number += parts) {
    const Manifest::Span &span = manifest.spans[number];
    in_file(node_file_name(span.node), [&] {
      const File file(folder / node_file_name(span.node), O_RDONLY);
      if (file.size() != sizes[span.node])
        throw FileFailure(fmt::format("it has {} bytes, not {}", file.size(), sizes[span.node]));
      if (checksum_of(file, span.offset, span.bytes) != span.checksum)
        throw FileFailure(fmt::format("its bytes {} to {} fail their checksum", span.offset,
                                      span.offset + span.bytes - 1));
    });
  }
}

} // namespace fusion
