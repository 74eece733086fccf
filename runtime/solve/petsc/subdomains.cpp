#include "solve/petsc/subdomains.h"

#include "solve/petsc/assembly.h"
#include "solve/petsc/deliver.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace fusion::solve::petsc {
namespace {

/// A subdomain's part of an entry, by global numbers.
struct Piece {
  int row, column;
  double weight;
};

using RankList = std::vector<int>;

void make_set(std::vector<int> &list) {
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// Deals the entries of this rank's rows out to the subdomains.
class Dealer {
public:
  Dealer(const System &system, const Numbering &numbering, const RealForm &form,
         Communicator &ranks)
      : system(system), numbering(numbering), form(form), has_rows(ranks.size()),
        numbers(global_numbers(form, form.rows(), ranks)), points(numbers.size()),
        pieces(ranks.size()) {
    const int own = form.rows() > 0;
    MPI_Allgather(&own, 1, MPI_INT, has_rows.data(), 1, MPI_INT, ranks.handle());
    numbering.for_each_point([&](const Place &place, int row) { locate(place, row); });
    for (const Ghost &ghost : form.ghosts)
      locate(numbering.place_of(ghost.key), ghost.slot);
  }

  /// For each rank.
  std::vector<std::vector<Piece>> deal() && {
    for (int row = 0; row < form.rows(); ++row)
      deal_row(row);
    return std::move(pieces);
  }

private:
  /// What is known of a slot's point.
  struct Point {
    int owner, part, width;
    const RankList *subdomains;
  };

  void locate(const Place &place, int first_slot) {
    const Unknown &unknown = system.unknowns[place.unknown];
    std::vector<Place> corners = {place};
    for (int dim = 0; dim < unknown.rank(); ++dim) {
      const int axis = unknown.dims[dim].axis;
      const Index before = system.axis(axis).wrap(place.index[dim] - 1);
      if (before < 0 || system.along(axis).coupling == Coupling::none)
        continue;
      for (std::size_t i = corners.size(); i-- > 0;)
        corners.emplace_back(Place(corners[i])).index[dim] = before;
    }
    RankList subdomains;
    for (const Place &corner : corners)
      if (const int owner = numbering.owner(corner); has_rows[owner])
        subdomains.push_back(owner);
    make_set(subdomains);
    const int width = width_of(unknown.element);
    for (int part = 0; part < width; ++part)
      points[first_slot + part] = {numbering.owner(place), part, width,
                                   &*lists.insert(subdomains).first};
  }

  void deal_row(int row) {
    const SparseRows &rows = form.own_rows;
    const Point &here = points[row];
    // The diagonal block, less what goes with the pieces.
    double remainders[2] = {};
    holders.clear();
    for (int i = rows.starts[row]; i < rows.starts[row + 1]; ++i) {
      const int slot = rows.columns[i];
      if (numbers[slot] == no_row)
        continue;
      const Point &there = points[slot];
      const int part = std::min(there.part, here.width - 1), diagonal = row - here.part + part;
      remainders[part] += rows.weights[i];
      if (slot == diagonal)
        continue;
      find_sharers(here, there);
      const double weight = rows.weights[i] / static_cast<double>(sharers.size());
      for (const int rank : sharers) {
        pieces[rank].push_back({numbers[row], numbers[slot], weight});
        pieces[rank].push_back({numbers[row], numbers[diagonal], -weight});
        holders.push_back(rank);
      }
    }
    make_set(holders);
    if (holders.empty())
      holders.push_back(here.owner);
    for (const int rank : holders)
      for (int part = 0; part < here.width; ++part)
        pieces[rank].push_back({numbers[row], numbers[row - here.part + part],
                                remainders[part] / static_cast<double>(holders.size())});
  }

  /// If no subdomain has both points, as when a rank between them has no rows, one takes both in.
  void find_sharers(const Point &a, const Point &b) {
    sharers.clear();
    std::ranges::set_intersection(*a.subdomains, *b.subdomains, std::back_inserter(sharers));
    if (sharers.empty())
      sharers.push_back(std::min(a.owner, b.owner));
  }

  const System &system;
  const Numbering &numbering;
  const RealForm &form;
  std::vector<int> has_rows, numbers;
  std::set<RankList> lists;
  std::vector<Point> points; ///< For each slot.
  RankList sharers, holders;
  std::vector<std::vector<Piece>> pieces;
};

/// The matrix of some pieces, over the nodes that they touch.
SparseRows matrix_of(std::vector<Piece> pieces, std::vector<int> &nodes) {
  for (const Piece &piece : pieces)
    nodes.insert(nodes.end(), {piece.row, piece.column});
  make_set(nodes);
  std::ranges::sort(pieces, {}, &Piece::row);
  SparseRows matrix;
  RowBuilder builder;
  auto piece = pieces.begin();
  for (const int node : nodes) {
    builder.add(matrix.size(), 0);
    for (; piece != pieces.end() && piece->row == node; ++piece)
      builder.add(std::ranges::lower_bound(nodes, piece->column) - nodes.begin(), piece->weight);
    builder.append_to(matrix);
  }
  return matrix;
}

/// Collective. Which of a subdomain's nodes another has too.
std::vector<bool> find_shared(std::span<const int> nodes, int own_rows, Communicator &ranks) {
  std::vector<int> ends(ranks.size());
  MPI_Allgather(&own_rows, 1, MPI_INT, ends.data(), 1, MPI_INT, ranks.handle());
  std::inclusive_scan(ends.begin(), ends.end(), ends.begin());
  std::vector<std::vector<int>> lists(ranks.size());
  for (const int node : nodes)
    lists[std::ranges::upper_bound(ends, node) - ends.begin()].push_back(node);
  lists = deliver(ranks, std::move(lists));

  const int first = ends[ranks.rank()] - own_rows;
  std::vector<int> counts(own_rows);
  for (const std::vector<int> &list : lists)
    for (const int node : list)
      ++counts[node - first];
  for (std::vector<int> &list : lists)
    for (int &node : list)
      node = counts[node - first];
  std::vector<bool> shared;
  for (const std::vector<int> &list : deliver(ranks, std::move(lists)))
    for (const int count : list)
      shared.push_back(count > 1);
  return shared;
}

/// Shared nodes, so few that every row leads through the matrix to one. Holes and batches can cut a
/// subdomain into parts, each of which would otherwise float.
std::vector<int> find_anchors(const SparseRows &matrix, const std::vector<bool> &shared) {
  std::vector<std::vector<int>> readers(matrix.size());
  for (int row = 0; row < matrix.size(); ++row)
    for (int i = matrix.starts[row]; i < matrix.starts[row + 1]; ++i)
      if (matrix.weights[i] != 0)
        readers[matrix.columns[i]].push_back(row);
  std::vector<int> anchors, pending;
  std::vector<bool> is_held(matrix.size());
  const auto hold = [&](int node) {
    if (!is_held[node])
      pending.push_back(node);
    is_held[node] = true;
  };
  for (int node = 0; node < matrix.size(); ++node) {
    if (!shared[node] || is_held[node])
      continue;
    anchors.push_back(node);
    for (hold(node); !pending.empty();) {
      const int held = pending.back();
      pending.pop_back();
      std::ranges::for_each(readers[held], hold);
    }
  }
  return anchors;
}

} // namespace

bool decompose(const System &system, const Numbering &numbering, const RealForm &form,
               Communicator &ranks, Problem &problem) {
  std::vector<Piece> pieces;
  for (const std::vector<Piece> &list :
       deliver(ranks, Dealer(system, numbering, form, ranks).deal()))
    pieces.insert(pieces.end(), list.begin(), list.end());
  Subdomain subdomain;
  SparseRows matrix = matrix_of(std::move(pieces), subdomain.nodes);
  subdomain.anchors = find_anchors(matrix, find_shared(subdomain.nodes, form.rows(), ranks));
  if (!ranks.most(!subdomain.anchors.empty()))
    return false;
  problem.matrix = std::move(matrix);
  problem.subdomain = std::move(subdomain);
  return true;
}

} // namespace fusion::solve::petsc
