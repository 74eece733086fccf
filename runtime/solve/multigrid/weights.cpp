#include "solve/multigrid/weights.h"

#include "solve/multigrid/flow.h"
#include "solve/multigrid/vectors.h"

#include <algorithm>

namespace fusion::solve::multigrid {
namespace {

/// A direct coupling below this part of its collapsed one says nothing of the rows' scales.
constexpr double least_direct_part = 1e-4;

OffsetTest matching(Offset step, Axes kept) {
  return [=](Offset o) {
    return (!kept[0] || o[0] == step[0]) && (!kept[1] || o[1] == step[1]) &&
           (!kept[2] || o[2] == step[2]);
  };
}

/// Sums of a row's coefficients, for a run of points.
struct RowSums {
  const double *diagonal, *middle, *all; ///< `middle` is the collapsed diagonal.
  const double *sides[3][2];             ///< Null along an axis of one point.
};

/// The diagonal of a collapsed equation. What a row sums to may come from a wall along the axes
/// that were collapsed, and should then not weaken the interpolation along the others. So it counts
/// only in proportion to how lopsided the row is along those that are kept.
FUSION_CLONED void find_divisor(double *out, const RowSums &sums, Axes kept, Index count) {
  for (Index at = 0; at < count; at += 4) {
    const Real4 diagonal = read(sums.diagonal + at), sign = sign_of(diagonal);
    const Real4 excess = sign * read(sums.all + at), pull = sign * read(sums.middle + at) - excess;
    Real4 along = 0.05 * magnitude(pull), across{};
    for (int axis = 0; axis < 3; ++axis)
      if (const auto &[low, high] = sums.sides[axis]; low) {
        const Real4 skew = magnitude(read(low + at) - read(high + at));
        along += kept[axis] ? skew : Real4{};
        across += kept[axis] ? Real4{} : skew;
      }
    const Real4 counted = across > 0 ? excess * (along / (along + across)) : excess;
    const Real4 divisor = pull + larger(counted, -0.25 * magnitude(pull));
    simd::store(out + at, divisor > 1e-14 * sign * diagonal ? sign * divisor : diagonal);
  }
}

struct LinkSums {
  const double *in, *out, *direct_in, *direct_out, *near_diagonal;
};

FUSION_CLONED void find_outward(double *result, const LinkSums &sums, Index count) {
  for (Index at = 0; at < count; at += 4) {
    const Real4 in = read(sums.in + at), out = read(sums.out + at);
    const Real4 direct_in = read(sums.direct_in + at), direct_out = read(sums.direct_out + at);
    // Each direct coupling as a part of its collapsed one.
    const Real4 part_in = direct_in / in, part_out = direct_out / out;
    const Real4 agreement = part_out / part_in;
    const auto is_telling = (magnitude(part_in) > least_direct_part) & (agreement > 0) &
                            (agreement < 1 / least_direct_part);
    const Real4 rescaled = is_telling ? out * agreement : out;
    simd::store(result + at, read(sums.near_diagonal + at) != 0 ? rescaled : in);
  }
}

/// How the functions get their values at one offset, from those nearer their centres.
class Spoke {
public:
  Spoke(const Pattern &op, const Coarsening &coarsening, Offset o, int parity);

  /// `functions` holds half a line for each offset of the support, twice if `symmetric` is not so.
  void run(double *functions, double *room, const double *const *rows, bool symmetric) const;

  /// The halves of `room`.
  static constexpr Index rooms = 16;

private:
  const double *divisor(double *room, const double *const *rows) const;

  Index half, count, own, restriction;
  Axes kept{};
  bool is_collapsed;
  Slot diagonal;
  std::vector<Slot> middle, all, sides[3][2];
  std::vector<Link> links;
  Products products; ///< Their weights count in a table with a row for each link.
};

Spoke::Spoke(const Pattern &op, const Coarsening &coarsening, Offset o, int parity)
    : half(op.mesh.half()), count(op.mesh.count(parity)),
      own(coarsening.line_of(o) / coarsening.halves()),
      restriction(coarsening.elements() / coarsening.halves()),
      kept{o[0] != 0, o[1] != 0, o[2] != 0}, is_collapsed(kept != op.mesh.extended()) {
  const Offset from = {0, 0, parity}, point = from + o;
  diagonal = op.slot(centre, point);
  if (is_collapsed) {
    middle = op.slots(point, matching(centre, kept));
    all = op.slots(point, any_offset);
    for (int axis = 0; axis < 3; ++axis)
      for (int side = 0; side < 2; ++side)
        sides[axis][side] = op.side(point, axis, 2 * side - 1);
  }
  for (const Offset near : coarsening.support) {
    const auto is_within = [&](int axis) { return near[axis] == 0 || near[axis] == o[axis]; };
    if (near == o || !is_within(0) || !is_within(1) || !is_within(2) ||
        std::ranges::none_of(op.offsets, matching(near - o, kept)))
      continue;
    products.push_back(
        {{std::ssize(links), 0}, {0, coarsening.line_of(near) / coarsening.halves()}});
    links.emplace_back(op, kept, from + near, point);
  }
}

const double *Spoke::divisor(double *room, const double *const *rows) const {
  RowSums sums = {rows[diagonal.row] + diagonal.at, nullptr, nullptr, {}};
  if (!is_collapsed)
    return sums.diagonal;
  double *next = room;
  const auto sum_of = [&](const std::vector<Slot> &slots) {
    return slots.empty() ? nullptr : total(next += half, rows, slots, count);
  };
  sums.middle = sum_of(middle);
  sums.all = sum_of(all);
  for (int axis = 0; axis < 3; ++axis)
    for (int side = 0; side < 2; ++side)
      sums.sides[axis][side] = sum_of(sides[axis][side]);
  find_divisor(room, sums, kept, count);
  return room;
}

void Spoke::run(double *functions, double *room, const double *const *rows, bool symmetric) const {
  const double *const by = divisor(room, rows);
  const double *couplings[colours];
  for (int is_restriction = 0; is_restriction <= !symmetric; ++is_restriction) {
    for (std::size_t n = 0; n < links.size(); ++n) {
      double *const place = room + (1 + 2 * n) * half;
      couplings[n] = is_restriction ? links[n].outward(place, rows, count)
                                    : links[n].inward(place, rows, count);
    }
    double *const values = functions + is_restriction * restriction;
    evaluate(
        Sum<double, double>{values + own, count, couplings, &values, products, -1, nullptr, by});
  }
}

} // namespace

Link::Link(const Pattern &op, Axes kept, Offset near, Offset far)
    : half(op.mesh.half()), in(op.slots(far, matching(near - far, kept))),
      near_diagonal(op.slot(centre, near)) {
  if (op.symmetric)
    return;
  out = op.slots(near, matching(far - near, kept));
  if (op.has(far - near))
    direct = {op.slot(near - far, far), op.slot(far - near, near)};
}

const double *Link::inward(double *room, const double *const *rows, Index count) const {
  return total(room, rows, in, count);
}

const double *Link::outward(double *room, const double *const *rows, Index count) const {
  const auto run_at = [&](Slot slot) { return rows[slot.row] + slot.at; };
  LinkSums sums = {inward(room, rows, count), total(room + half, rows, out, count), nullptr,
                   nullptr, run_at(near_diagonal)};
  sums.direct_in = direct.empty() ? sums.in : run_at(direct[0]);
  sums.direct_out = direct.empty() ? sums.out : run_at(direct[1]);
  find_outward(room, sums, count);
  return room;
}

Basis<float> collapsed_basis(Arena &arena, const Stencil<double> &op, Axes axes) {
  Basis<float> basis(arena, Coarsening(op.mesh, axes), op.symmetric || has_strong_flow(op));
  std::vector<Offset> outwards = basis.support;
  std::ranges::sort(outwards, {}, steps_in);
  std::vector<Spoke> spokes[2];
  for (int parity = 0; parity < basis.halves(); ++parity)
    for (const Offset o : std::span(outwards).subspan(1))
      spokes[parity].emplace_back(op, basis, o, parity);

  const Index half = op.mesh.half(), sets = basis.symmetric ? 1 : 2, size = std::ssize(outwards);
  basis.rows.build([&](Index i, Index j, float *row) {
    double *const functions = scratch<double>(Use::set_up, (sets * size + Spoke::rooms) * half);
    const double *const *rows = op.rows.around(basis.fine_index(0, i), basis.fine_index(1, j));
    for (int parity = 0; parity < basis.halves(); ++parity) {
      const Index count = op.mesh.count(parity);
      for (Index set = 0; set < sets; ++set)
        std::fill_n(functions + (set * size + size / 2) * half, count, 1);
      for (const Spoke &spoke : spokes[parity])
        spoke.run(functions, functions + sets * size * half, rows, basis.symmetric);
      for (Index line = 0; line < sets * size; ++line)
        scale(row + line * basis.line() + parity * half, functions + line * half, 1, count);
    }
    for (Index set = 0; set < sets; ++set)
      basis.finish(row + set * basis.elements(), i, j);
  });
  return basis;
}

} // namespace fusion::solve::multigrid
