// The inputs of an operator's links, where this rank's rows can reach them.
#pragma once

#include "solve/entries.h"
#include "solve/fetch.h"

#include <map>

namespace fusion::solve {

/// Whether a term of something with these dimensions is one of `terms`.
bool counts(const System &system, const Term &term, std::span<const OperatorDim> dims, Terms terms);

class LinkInputs {
public:
  /// Collective.
  LinkInputs(const Operator &op, Terms terms);

  /// Null if no term that counts reaches the input through a link.
  const Array *find(int input) const;

private:
  std::map<int, LocalArray> arrays;
};

/// What a filter gives at each distance from a unit impulse: its multiplier, transformed back. The
/// result is complex, and has the filtered axes in place of the modes.
LocalArray impulse_response(const System &system, const Link &filter, const Array &multiplier);

} // namespace fusion::solve
