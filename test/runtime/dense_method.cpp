#include "dense_method.h"

#include "solve/entries.h"
#include "solve/points.h"

namespace fusion::solve {
namespace {

class Dense final : public Backend {
public:
  explicit Dense(const System &system)
      : system(system), share(system.share_of(system.unknowns[0], system.ranks().rank())),
        whole(system.domain().whole(share)), n(volume(share.rank, whole)) {}

  bool pins() const override { return true; }

  void set_up(const Operator &op, const Settings &) override {
    const Entries entries(op);
    std::vector<Number> given(n * n);
    places.clear();
    entries.for_each_solved(0, [&](const Place &place) {
      std::vector<Entry> row;
      entries.row(places.emplace_back(place), row);
      for (const Entry &entry : row)
        given[number_of(place) * n + number_of(entry.column)] = entry.weight;
    });
    const std::vector<Number> solved = gather([](const Place &) { return 1; });
    matrix = sum(given);
    for (Index i = 0; i < n; ++i)
      if (solved[i] == 0.0)
        matrix[i * n + i] = 1;
    eliminate(std::vector<Number>(n));
  }

  Outcome solve(std::span<Array *const> unknowns, std::span<const Array *const> sides) override {
    const Values right(*sides[0]), unknown(*unknowns[0]);
    const std::vector<Number> x =
        eliminate(gather([&](const Place &at) { return right[at.index]; }));
    for (const Place &place : places)
      unknown.set(place.index, x[number_of(place)]);
    return {0, 0, n * n};
  }

private:
  Index number_of(const Place &place) const {
    Index number = 0;
    for (int dim = 0; dim < share.rank; ++dim)
      number = number * whole[dim].end + place.index[dim];
    return number;
  }

  std::vector<Number> sum(std::vector<Number> values) const {
    if (!system.domain().grid(share.layout).leads(system.domain().split_axes(share)))
      std::ranges::fill(values, 0);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(2 * values.size()), MPI_DOUBLE,
                  MPI_SUM, system.ranks().handle());
    return values;
  }

  std::vector<Number> gather(const std::function<Number(const Place &)> &value) const {
    std::vector<Number> values(n);
    for (const Place &place : places)
      values[number_of(place)] = value(place);
    return sum(values);
  }

  std::vector<Number> eliminate(std::vector<Number> b) const {
    std::vector<Number> a = matrix;
    for (Index k = 0; k < n; ++k) {
      Index best = k;
      for (Index i = k; i < n; ++i)
        best = std::abs(a[i * n + k]) > std::abs(a[best * n + k]) ? i : best;
      if (std::abs(a[best * n + k]) < 1e-14)
        throw Failure{Failure::singular, "a pivot is zero"};
      std::swap_ranges(&a[k * n], &a[k * n] + n, &a[best * n]);
      std::swap(b[k], b[best]);
      for (Index i = 0; i < n; ++i)
        if (const Number factor = a[i * n + k] / a[k * n + k]; i != k && factor != 0.0) {
          for (Index j = k; j < n; ++j)
            a[i * n + j] -= factor * a[k * n + j];
          b[i] -= factor * b[k];
        }
    }
    for (Index i = 0; i < n; ++i)
      b[i] /= a[i * n + i];
    return b;
  }

  const System &system;
  const Array share;
  const Box whole;
  const Index n;
  std::vector<Place> places;
  std::vector<Number> matrix;
};

} // namespace

const MethodEntry dense_entry = {[](const System &system, Method) -> std::unique_ptr<Backend> {
                                   return std::make_unique<Dense>(system);
                                 },
                                 [](const System &, Domain &, Method) { return Index{0}; }};

} // namespace fusion::solve
