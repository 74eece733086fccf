// The structure of an output file, which one rank makes before any record is written.
#pragma once

#include "comm/domain.h"
#include "core/params.h"

namespace fusion {

/// Rises whenever a reader of older files could misread a new one.
constexpr Index output_format_version = 1;

/// What a file says of the run that made it.
struct Provenance {
  const Program &program;
  const Params &params;
};

/// Makes a file with its scales, its attributes and, for each item, a dataset of no records. The
/// first item is `time`. A chunk holds `records_a_chunk` records, or part of one.
void create_output_file(const std::string &path, const Domain &domain, const Provenance &provenance,
                        std::span<const OutputItem> items, Index records_a_chunk);

} // namespace fusion
