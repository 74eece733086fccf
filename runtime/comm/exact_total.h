// A reproducible program's sums across threads and ranks.
#pragma once

#include "comm/communicator.h"
#include "core/exact_sum.h"
#include "fusion/exchange.h"

namespace fusion {

/// Collective. Gives every rank the totals of the ranks' sums, in one message.
void combine(Communicator &ranks, std::span<ExactSum> sums);

/// A sum to a scalar, from the threads' partials to its value.
///
/// Each thread's partial has an `ExactSum` for each part, after the element that takes the value.
/// They are empty at first, as is all new memory, and again once they have been collected.
class ExactTotal {
public:
  static bool suits(ReductionItem item);
  static Index bytes_sent(const Array &scalar);

  ExactTotal(const Array &scalar, int threads);
  ExactTotal(const ExactTotal &) = delete;
  ExactTotal &operator=(const ExactTotal &) = delete;
  ~ExactTotal() = default;

  /// Takes the threads' sums. They are dropped unless this rank's copy `counts`.
  void collect(bool counts);
  /// What the ranks then add up.
  ReductionItem digits() { return {&words, Combiner::sum}; }
  /// Sets the scalar.
  void round() const;

private:
  const Array &scalar;
  int threads;
  ExactSum sums[2];
  Array words{}; ///< The `sums`, as ints.
};

} // namespace fusion
