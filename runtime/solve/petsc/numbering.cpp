#include "solve/petsc/numbering.h"

#include "core/error.h"
#include "core/strided.h"
#include "solve/points.h"

#include <limits>

namespace fusion::solve::petsc {

int as_index(Index count) {
  if (count > std::numeric_limits<int>::max())
    throw LoneError(Error("a rank's part of a matrix is too large for PETSc; use more ranks"));
  return static_cast<int>(count);
}

Index position_in(int rank, const Box &box, const Index *point) {
  Index position = 0;
  for (int dim = 0; dim < rank; ++dim)
    position = position * box[dim].size() + point[dim] - box[dim].begin;
  return position;
}

void point_at(int rank, const Box &box, Index position, Index *point) {
  for (int dim = rank - 1; dim >= 0; position /= box[dim--].size())
    point[dim] = box[dim].begin + position % box[dim].size();
}

template <class Action>
void Numbering::Share::pair_with(const Array &other, const Action &action) const {
  // A view is never const, but this one is only read.
  auto *start = reinterpret_cast<std::byte *>(const_cast<Index *>(positions.data()));
  const View numbers(start, Element::integer, array.rank, array.owned), elements(other);
  for_each_row<2>(array.rank, array.owned, {&numbers, &elements}, Order::any,
                  [&](Index length, const std::array<Row, 2> &rows) {
                    for (Index i = 0; i < length; ++i)
                      if (const Index position = rows[0].at<Index>(i); position != no_row)
                        action(position, &rows[1].at<double>(i));
                  });
}

Numbering::Numbering(const System &system) : system(system) {
  Index keys = 0;
  for (const Unknown &unknown : system.unknowns) {
    shares.push_back(share_of(unknown, keys));
    keys += volume(unknown.rank(), shares.back().whole);
  }
}

Numbering::Share Numbering::share_of(const Unknown &unknown, Index first_key) const {
  Communicator &ranks = system.ranks();
  Share share{};
  share.array = system.share_of(unknown, ranks.rank());
  share.whole = system.domain().whole(share.array);
  share.first_key = first_key;
  const ProcessGrid &grid = system.domain().grid(unknown.layout);
  const AxisList split = system.domain().split_axes(share.array);
  share.own_first_holder = ranks.rank() - grid.first_of_group(split, ranks.rank());
  if (grid.group_size(split) < ranks.size())
    share.copies = std::make_unique<Communicator>(ranks, share.own_first_holder);
  return share;
}

void Numbering::renumber(const Entries &entries) {
  row_count = 0;
  for (int unknown = 0; unknown < std::ssize(shares); ++unknown) {
    Share &share = shares[unknown];
    const Array &array = share.array;
    share.positions.assign(volume(array.rank, array.owned), no_row);
    share.first_row = row_count;
    share.values = 0;
    entries.for_each_solved(unknown, [&](const Place &place) {
      share.positions[position_in(array.rank, array.owned, place.index)] = share.values;
      share.values = as_index(Index{share.values} + width_of(array.element));
    });
    if (share.leads())
      row_count = as_index(Index{row_count} + share.values);
  }
}

std::vector<Field> Numbering::fields() const {
  std::vector<Field> result;
  result.reserve(shares.size());
  for (const Share &share : shares)
    result.push_back(
        {system.unknowns[result.size()].name, share.first_row, share.leads() ? share.values : 0});
  return result;
}

void Numbering::for_each_point(const std::function<void(const Place &, int)> &visit) const {
  Place place{};
  for (const Share &share : shares) {
    for (Index point = 0; share.leads() && point < std::ssize(share.positions); ++point) {
      if (share.positions[point] == no_row)
        continue;
      point_at(share.array.rank, share.array.owned, point, place.index);
      visit(place, share.first_row + static_cast<int>(share.positions[point]));
    }
    ++place.unknown;
  }
}

int Numbering::owner(const Place &place) const {
  const Share &share = shares[place.unknown];
  return contains(share.array.rank, share.array.slots, place.index)
             ? share.own_first_holder
             : system.domain().first_holder(share.array, place.index);
}

int Numbering::row_of(const Place &place) const {
  const Share &share = shares[place.unknown];
  const Index position =
      share.positions[position_in(share.array.rank, share.array.owned, place.index)];
  return position == no_row ? no_row : share.first_row + static_cast<int>(position);
}

Index Numbering::key_of(const Place &place) const {
  const Share &share = shares[place.unknown];
  return share.first_key + position_in(share.array.rank, share.whole, place.index);
}

Place Numbering::place_of(Index key) const {
  Place place{};
  while (place.unknown + 1 < std::ssize(shares) && shares[place.unknown + 1].first_key <= key)
    ++place.unknown;
  const Share &share = shares[place.unknown];
  point_at(share.array.rank, share.whole, key - share.first_key, place.index);
  return place;
}

void Numbering::load(int unknown, const Array &array, std::span<double> vector) const {
  const Share &share = shares[unknown];
  if (!share.leads())
    return;
  double *values = vector.data() + share.first_row;
  const bool is_complex = array.element == Element::complex;
  share.pair_with(array, [&](Index position, const double *element) {
    values[position] = element[0];
    if (is_complex)
      values[position + 1] = element[1];
  });
}

void Numbering::store(int unknown, std::span<const double> vector, Array &array) {
  const Share &share = shares[unknown];
  const double *values = vector.data() + share.first_row;
  if (share.copies) {
    copied.resize(share.values);
    if (share.leads())
      std::copy_n(values, share.values, copied.begin());
    share.copies->broadcast(copied.data(), share.values * Index{sizeof(double)}, 0);
    values = copied.data();
  }
  const bool is_complex = array.element == Element::complex;
  share.pair_with(array, [&](Index position, double *element) {
    element[0] = values[position];
    if (is_complex)
      element[1] = values[position + 1];
  });
}

} // namespace fusion::solve::petsc
