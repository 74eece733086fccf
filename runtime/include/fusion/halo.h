// Filling an array's margins: from other ranks, round periodic axes, and by boundary rules.
#pragma once

#include "fusion/array.h"

namespace fusion {

enum class Rule : std::uint8_t { none, dirichlet, neumann, value };

/// What is needed along one dimension of an array.
struct HaloDim {
  Index low, high;          ///< How many slots to fill on each side of this rank's.
  Rule low_rule, high_rule; ///< The array's rules, whether or not `ghosts` is set.
  bool ghosts; ///< Also fill the points past the ends, by the rules; a spare last slot is one.
};

struct HaloNeeds {
  bool corners; ///< Some read is off the rank's own points along two dimensions at once.
  bool walls;   ///< The stored points on Dirichlet walls are stale, and are written first.
};

/// Arrays that are lent for one call: a list in braces, or a range that lives elsewhere.
class Givens {
public:
  Givens(Items<const Array *> items) : Givens(items.begin(), items.size()) {}
  Givens(const Array *const *first, std::size_t count) : first(first), count(count) {}

  const Array *const *begin() const { return first; }
  const Array *const *end() const { return first + count; }

private:
  const Array *const *first;
  std::size_t count;
};

/// A plan, made once by `Context::declare_halo`, for arrays of one geometry. Its calls are
/// collective, and come from one thread.
///
/// Dimensions are filled in order, each over what the earlier ones extended, as the language
/// defines corners; so a later dimension's Dirichlet walls also run through the earlier ones'
/// ghosts. A margin may be wider than a neighbour's box or the whole axis.
class Halo {
public:
  virtual ~Halo() = default;

  /// Does all that needs no message, and sets the messages going. Afterwards every needed point
  /// is right, but for those beyond a side of `slots` for which `remote` is true. Until `finish`
  /// the caller may read anything else, and may write owned points that are further than the
  /// widest margin plus 2 from each remote side: what is sent has been copied by now.
  ///
  /// `givens` holds the low and high `g` or `q` of each dimension that has rules, in order. Each
  /// has the array's element type, in either precision, and some of its axes in any order, with at
  /// least the margins that are being filled; only that of `value` may have the rule's own axis. It
  /// may be empty if neither walls nor ghosts are needed.
  virtual void start(Array &array, Givens givens) = 0;
  virtual void finish() = 0;

  /// Whether `finish` still has to supply, or to read, points at this side (0 low, 1 high).
  virtual bool remote(int dim, int side) const = 0;

  /// For a last dimension that is not split, and longer than its margins. Does that dimension's
  /// part of a fill, in some owned rows that lie on no wall. Any thread may call it.
  virtual void fill_rows(const Array &array, Givens givens, const Box &rows) const = 0;
  /// `fill`, but for what `fill_rows` has done.
  virtual void fill_around(Array &array, Givens givens, const Box &rows) = 0;

  void fill(Array &array, Givens givens) {
    start(array, givens);
    finish();
  }
};

} // namespace fusion
