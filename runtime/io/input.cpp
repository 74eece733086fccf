#include "io/input.h"

#include "core/strided.h"
#include "core/text.h"
#include "io/input_regrid.h"
#include "io/saved_state.h"

#include <fmt/format.h>

namespace fusion {
namespace {

using hdf5::Failure;
using input::Dataset;
using Names = std::vector<std::string>;

bool has_scale(const Dataset &dataset, const std::string &label) {
  for (int dim = 0; dim < dataset.rank(); ++dim)
    for (const std::string &scale : dataset.scale_names(dim))
      if (input::find_namesake(scale, {label}) == 0)
        return true;
  return false;
}

/// Takes the label that it matches out of `unused`, and gives its number and the scale's name.
std::pair<int, std::string> take_label(const Dataset &dataset, int dim, Names &unused) {
  Names scales = dataset.scale_names(dim);
  if (scales.empty())
    throw Failure(fmt::format("its dimension {} has no dimension scale attached", dim + 1));
  // A scale that has a label's very name comes before one of half points.
  if (const auto exact = std::ranges::find_first_of(scales, unused); exact != scales.end())
    std::rotate(scales.begin(), exact, exact + 1);
  for (const std::string &scale : scales)
    if (const int label = input::find_namesake(scale, unused);
        label >= 0 && !unused[label].empty()) {
      unused[label].clear();
      return {label, scale};
    }
  throw Failure(fmt::format("no position names the scale of its dimension {}, which is '{}'",
                            dim + 1, join(scales, "' or '")));
}

/// Chooses the record that the labels call for, and empties a `record` that names no scale. Gives
/// whether it did that.
bool choose_record(Dataset &dataset, Names &labels, std::optional<Index> record) {
  const bool at_time = std::ranges::count(labels, "time") > 0;
  const auto label = std::ranges::find(labels, "record");
  const bool chooses = label != labels.end() && !has_scale(dataset, "record");
  if (chooses && dataset.has_records() && at_time)
    throw Failure("give either 'time:' or 'record:', not both");
  if (chooses && dataset.has_records() && !record)
    throw Failure("'record:' must be an int with no axes; to interpolate, give 'time:'");
  if (chooses)
    label->clear();
  if (chooses || (dataset.has_records() && !at_time))
    dataset.choose_record(chooses ? record : std::nullopt);
  return chooses;
}

/// The labels that are not empty are those of positions.
void read_table(Table &table, Dataset &dataset, Names labels, const std::vector<Axis> &axes) {
  Names given = labels;
  std::erase(given, "");
  if (std::ssize(given) != dataset.rank())
    throw Failure(fmt::format("it has shape {}, which takes one position for each dimension, but "
                              "is read at ({})",
                              input::show_shape(dataset.shape), join(given, ", ")));
  std::vector<Interval> whole;
  Index stride = bytes_of(dataset.element) / Index{sizeof(double)};
  for (const Index size : dataset.shape) {
    whole.push_back({0, size});
    stride *= size;
  }
  table.values.resize(stride);
  const Names all = labels;
  for (int dim = 0; dim < dataset.rank(); ++dim) {
    const auto [label, name] = take_label(dataset, dim, labels);
    const input::Scale scale = dataset.scale(dim, name);
    const auto namesake = std::ranges::find(axes, all[label], &Axis::name);
    const Axis *axis = dataset.is_state() && namesake != axes.end() ? &*namesake : nullptr;
    stride /= dataset.shape[dim];
    table.first += scale.falls ? (dataset.shape[dim] - 1) * stride : 0;
    table.scales.push_back({scale.points, label, scale.falls ? -stride : stride,
                            input::period_of(scale, axis), input::has_modes(scale, axis)});
  }
  dataset.read(whole, reinterpret_cast<std::byte *>(table.values.data()));
}

} // namespace

void Reading::together(const std::function<void()> &action) const {
  domain.communicator().together([&] {
    try {
      action();
    } catch (const Failure &failure) {
      throw Error(
          fmt::format("cannot read '{}' from '{}': {}", name.dataset, name.path, failure.what()),
          site);
    }
  });
}

void Reading::verify(const std::filesystem::path &checkpoint) const {
  try {
    SavedState::open(checkpoint, domain.communicator());
  } catch (const Failure &failure) {
    throw Error(fmt::format("cannot read '{}' from '{}': the checkpoint is damaged: {}",
                            name.dataset, name.path, failure.what()),
                site);
  }
}

const Edition &Reading::edition() {
  const Tables::key_type key({name.path, "", Element::boolean}, {});
  if (!tables.contains(key)) {
    Communicator &ranks = domain.communicator();
    Edition found{name.path};
    together([&] {
      if (ranks.is_root())
        found = input::look_at(name.path);
    });
    found.records = ranks.most(found.records);
    if (ranks.root_says(found.path != name.path))
      ranks.broadcast(found.path, 0);
    if (ranks.root_says(found.is_checkpoint))
      verify(std::filesystem::path(found.path).parent_path());
    tables[key].edition = found;
  }
  return tables.at(key).edition;
}

void Reading::fill(Array &array, Memory &memory) {
  const Edition &file = edition();
  together([&] {
    Dataset dataset(file, name.dataset, name.element);
    // With one more axis than an item has, the first is for its records.
    if (name.record || (dataset.has_records() && array.rank < dataset.rank()))
      dataset.choose_record(name.record);
    if (domain.communicator().is_root())
      dataset.require_sources();
    input::fill(array, dataset, input::match(dataset, domain, array), memory);
  });
}

const Table *Reading::find_table(const Names &labels, int holder) {
  if (const auto found = tables.find({{name.path, name.dataset, name.element}, labels});
      found != tables.end())
    return &found->second;
  if (!name.record)
    return nullptr;
  const auto found = tables.find({name, labels});
  Table *table = found == tables.end() ? nullptr : &found->second;
  for (auto &[key, other] : tables)
    other.holders.erase(holder);
  if (table)
    table->holders.insert(holder);
  std::erase_if(tables, [](const auto &entry) {
    return entry.first.first.record && entry.second.holders.empty();
  });
  return table;
}

const Table *Reading::load_table(const Names &labels, int holder) {
  Table table{.edition = edition(), .scales = {}, .values = {}, .holders = {holder}};
  DatasetName key = name;
  together([&] {
    Dataset dataset(table.edition, name.dataset, name.element);
    Names positions = labels;
    if (!choose_record(dataset, positions, name.record))
      key.record.reset();
    dataset.require_sources();
    read_table(table, dataset, positions, domain.axes);
  });
  return &(tables[{key, labels}] = std::move(table));
}

} // namespace fusion
