// Random linear systems of the kinds that the methods `banded` and `spectral` take.
#pragma once

#include "solve_support.h"

#include <random>

namespace fusion::solve {

/// A seed gives the same system on any ranks, with a random split. The axes are a line, which may
/// be absent, two for the block and two for the batch, and for `spectral` two more that are
/// circulant.
class RandomSystem : public TestSystem {
public:
  RandomSystem(int seed, Method method, const std::shared_ptr<Communicator> &ranks = world());

  /// How many a test tries: `FUSION_TEST_SYSTEMS`, or a few dozen.
  static int seeds();
  /// Expects residuals of the size of rounding. Some of these matrices are badly conditioned, so
  /// that is judged by the size of the solution.
  void expect_stable(const Outcome &outcome) const;

private:
  enum class Role : std::uint8_t { line, block, batch, circulant };
  using Dims = std::vector<OperatorDim>;

  int below(int count) { return static_cast<int>(random() % count); }
  bool one_in(int count) { return below(count) == 0; }
  template <class T>
  void shuffle(std::vector<T> &items) {
    for (int i = static_cast<int>(items.size()) - 1; i > 0; --i)
      std::swap(items[i], items[below(i + 1)]);
  }

  void add_axis(Text name, Role role, int most_points);
  void add_unknown(Text name, Element element);
  Dims some_of(const Dims &dims);
  int coefficient(const Dims &dims, Element element, double scale, double mean = 0);
  void add_read(int reader, const Dims &dims, Element element);
  Term read_of(int source, const Dims &dims, Element element, double scale);
  std::vector<Index> offsets_into(int source);

  std::mt19937 random;
  std::vector<Role> roles;
  std::vector<int> mode_axes;
  std::vector<bool> is_in_inputs;
  int input_layout = 0;
};

} // namespace fusion::solve
