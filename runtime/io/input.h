// Reads users' HDF5 files. Each call concerns one rank, and throws its errors there.
#pragma once

#include "comm/domain.h"
#include "core/memory.h"
#include "io/table.h"

namespace fusion {

struct DatasetName {
  std::string path, dataset;

  auto operator<=>(const DatasetName &) const = default;
};

/// Fills the owned points of a real array.
void read_array(const Domain &domain, Memory &memory, Array &array, const DatasetName &name,
                Site site);

/// `positions` names the dataset's dimension scales, in any order.
Table read_table(const DatasetName &name, const std::vector<std::string> &positions, Site site);

} // namespace fusion
