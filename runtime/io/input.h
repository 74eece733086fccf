// `read`: users' HDF5 files, and the outputs and checkpoints of earlier runs.
#pragma once

#include "comm/domain.h"
#include "core/memory.h"
#include "io/table.h"

#include <filesystem>
#include <map>
#include <optional>

namespace fusion {

struct DatasetName {
  std::string path, dataset;
  Element element = Element::real; ///< What it is read as.
  std::optional<Index> record = {};

  auto operator<=>(const DatasetName &) const = default;
};

/// What a run keeps of its input, by dataset and the labels of its positions. A file itself has an
/// entry with neither, and no values.
using Tables = std::map<std::pair<DatasetName, std::vector<std::string>>, Table>;

/// One `read` of a spec. Its calls are collective.
class Reading {
public:
  Reading(const Domain &domain, Tables &tables, DatasetName name, Site site)
      : domain(domain), tables(tables), name(std::move(name)), site(site) {}

  /// Fills the owned points.
  void fill(Array &array, Memory &memory);

  /// The table, if it has been read, or else null. `labels` name the dataset's dimension scales, in
  /// any order. A label `record` that names none stands for the name's record.
  const Table *find_table(const std::vector<std::string> &labels, int holder);
  /// A table of a chosen record is kept only until each of its holders has asked for another, since
  /// a run may go through any number of them.
  const Table *load_table(const std::vector<std::string> &labels, int holder);

private:
  const Edition &edition();
  void verify(const std::filesystem::path &checkpoint) const;
  /// Names the file and the dataset in what goes wrong on any rank.
  void together(const std::function<void()> &action) const;

  const Domain &domain;
  Tables &tables;
  DatasetName name;
  Site site;
};

} // namespace fusion
