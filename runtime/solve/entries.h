// An operator as a sparse matrix, row by row. It serves every operator, but is not quick: a method
// that knows more reads the terms and their inputs itself.
#pragma once

#include "solve/system.h"

#include <functional>
#include <memory>

namespace fusion::solve {

struct Entry {
  Place column; ///< Inside the walls, but perhaps a point that its mask leaves out, which is zero.
  Number weight;
};

/// Which terms of a row count.
enum class Terms : std::uint8_t {
  all,
  /// Those that reach few points: all but what is read through a filter, or a sum over an axis that
  /// the link's reader has too or that is long.
  sparse,
};

/// The sum of a row's weights, and of their magnitudes.
struct RowSum {
  Number sum;
  double size;
};

/// As `std::abs`, but quick for a real.
inline double magnitude(Number z) { return z.imag() == 0 ? std::abs(z.real()) : std::abs(z); }

class Entries {
public:
  /// Collective. Fetches what this rank's rows need of the links' inputs. `op` must outlive it.
  explicit Entries(const Operator &op, Terms terms = Terms::all);
  /// Rows stop at the sums and filters that `closed` marks, by their numbers among the links. Such
  /// a column is the link's source, at a point of its `dims` that is 0 along the axes of a sum.
  /// `row` then also gives a link's terms, at any point that this rank's rows reach.
  Entries(const Operator &op, const std::vector<bool> &closed);
  ~Entries();

  /// Whether `Terms::sparse` is all of it.
  static bool is_sparse(const System &system);

  /// For a point that this rank owns: whether it has a row.
  bool is_solved(const Place &place) const;
  /// Replaces `entries` by those of a solved point that this rank owns, pins included. Each column
  /// comes once, in an order that does not depend on the split, and none has a weight of zero. Any
  /// thread may call it.
  void row(const Place &place, std::vector<Entry> &entries) const;
  /// The same row, without its pins and with no memory: a column comes once for each way to it.
  void for_each_part(const Place &place, const std::function<void(const Entry &)> &visit) const;
  /// Over those parts.
  RowSum sum_of_parts(const Place &place) const;

  /// What a filter's operand adds to its result, at a place whose indices along the filter's axes
  /// are the distances between them.
  Number response(const Place &place) const;

  /// Visits the solved points of an unknown that this rank owns, in the order of its array.
  void for_each_solved(int unknown, const std::function<void(const Place &)> &visit) const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace fusion::solve
