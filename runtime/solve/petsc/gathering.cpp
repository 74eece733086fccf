#include "solve/petsc/gathering.h"

#include <numeric>

namespace fusion::solve::petsc {
namespace {

constexpr Index most_rows = 10'000, most_entries = 40 * most_rows;

/// On rank 0: how many items each rank has, and where they start among all.
void count_items(Communicator &ranks, int own, std::vector<int> &counts, std::vector<int> &firsts) {
  counts.assign(ranks.is_root() ? ranks.size() : 0, 0);
  MPI_Gather(&own, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, ranks.handle());
  firsts.assign(1, 0);
  std::partial_sum(counts.begin(), counts.end(), std::back_inserter(firsts));
}

/// The ranks' lists, one after another, on rank 0.
template <class T>
std::vector<T> joined(Communicator &ranks, const std::vector<T> &own, MPI_Datatype type) {
  std::vector<int> counts, firsts;
  count_items(ranks, static_cast<int>(own.size()), counts, firsts);
  std::vector<T> all(firsts.back());
  MPI_Gatherv(own.data(), static_cast<int>(own.size()), type, all.data(), counts.data(),
              firsts.data(), type, 0, ranks.handle());
  return all;
}

} // namespace

bool Gathering::suits(const Problem &problem, const Recipe &recipe, Communicator &ranks) {
  const bool only_factors = recipe.method == Method::direct || recipe.method == Method::lowrank;
  if (ranks.size() == 1 || !only_factors || problem.apply || !recipe.options.empty())
    return false;
  Index sizes[] = {problem.rows, std::ssize(problem.matrix.columns)};
  ranks.combine(sizes, 2, Element::integer, Combiner::sum);
  return sizes[0] <= most_rows && sizes[1] <= most_entries;
}

Gathering::Gathering(Problem &problem, Communicator &ranks) : ranks(ranks) {
  count_items(ranks, problem.rows, counts, firsts);
  SparseRows &matrix = problem.matrix;
  std::vector<int> lengths(problem.rows);
  for (int row = 0; row < problem.rows; ++row)
    lengths[row] = matrix.starts[row + 1] - matrix.starts[row];
  lengths = joined(ranks, lengths, MPI_INT);
  matrix = {{0}, joined(ranks, matrix.columns, MPI_INT), joined(ranks, matrix.weights, MPI_DOUBLE)};
  std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(matrix.starts));
  problem.rows = matrix.size();
  // An unknown's rows are no longer together, but only the user's options would ask for them.
  problem.fields.clear();
  right_side.resize(problem.rows);
  solution.resize(problem.rows);
}

void Gathering::take(std::span<const double> part) {
  MPI_Gatherv(part.data(), static_cast<int>(part.size()), MPI_DOUBLE, right_side.data(),
              counts.data(), firsts.data(), MPI_DOUBLE, 0, ranks.handle());
}

void Gathering::give(std::span<double> part) const {
  MPI_Scatterv(solution.data(), counts.data(), firsts.data(), MPI_DOUBLE, part.data(),
               static_cast<int>(part.size()), MPI_DOUBLE, 0, ranks.handle());
}

} // namespace fusion::solve::petsc
