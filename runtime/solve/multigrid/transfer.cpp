#include "solve/multigrid/transfer.h"

#include <algorithm>

namespace fusion::solve::multigrid {

Coarsening::Coarsening(const Mesh &fine, Axes axes)
    : fine(fine), coarse(fine.coarsened(axes)), axes(axes), support(offsets_along(axes)) {
  int line = 0;
  for (const Offset o : support)
    lines[number_of(o)] = line++;
}

bool Coarsening::reaches(Offset o) const {
  return std::abs(o[0]) <= axes[0] && std::abs(o[1]) <= axes[1] && std::abs(o[2]) <= axes[2];
}

Slot Coarsening::slot(Offset o, Offset from) const {
  return {coarse.slot(from).row, line_of(o) + (axes[2] ? from[2] : fine.at(from[2]))};
}

Interval Coarsening::at_seam(int axis, int side, Index i, Index j, int parity) const {
  if (!axes[axis] || !fine.has_seam(axis) || side == 0)
    return {0, 0};
  const Index end = side < 0 ? 0 : coarse.n[axis] - 1;
  if (axis == 2)
    return {end, end + 1};
  return {0, (axis == 0 ? i : j) == end ? fine.count(parity) : 0};
}

template <class Real>
void Coarsening::finish(Real *row, Index i, Index j) const {
  for (const Offset o : support) {
    Real *const values = row + line_of(o);
    for (int axis = 0; axis < 3 && fine.has_seam(); ++axis)
      for (int parity = 0; parity < halves(); ++parity) {
        const Interval crossing = at_seam(axis, o[axis], i, j, parity);
        std::fill_n(values + parity * fine.half() + crossing.begin, crossing.size(), 0);
      }
    if (!axes[2]) {
      fine.wrap(values);
    } else if (fine.wraps[2]) {
      values[-1] = values[coarse.n[2] - 1];
      values[coarse.n[2]] = values[0];
    }
  }
}

template <class Real>
Restriction<Real>::Restriction(const Basis<Real> &basis, Colours nonzero) : basis(basis) {
  for (int colour = 0; colour < colours; ++colour) {
    if (colour & colour_of(basis.axes[0], basis.axes[1], basis.axes[2]) ||
        parity(colour, 1) >= basis.fine.n[1])
      continue;
    const Offset from = {0, 0, parity(colour, 2)};
    for (const Offset o : basis.support)
      if (nonzero[colour ^ colour_of(o)]) {
        Slot weight = basis.slot(o, from);
        weight.at += basis.restriction();
        products[colour].push_back({weight, basis.fine.slot(from + o)});
      }
  }
}

template <class Real>
void Restriction<Real>::run(Rows<Real> &coarse, const Rows<Real> &residual, Index i) const {
  if (basis.axes[0] && i % 2 == 1)
    return;
  const Mesh &mesh = basis.fine;
  const Index coarse_i = basis.coarse_index(0, i);
  Real *const in_order = scratch<Real>(Use::line, mesh.half());
  for (Index coarse_j = 0; coarse_j < basis.coarse.n[1]; ++coarse_j) {
    const Index j = basis.fine_index(1, coarse_j);
    Real *const line = coarse(coarse_i, coarse_j);
    for (int parity = 0; parity < basis.halves(); ++parity)
      evaluate(Sum<Real, Real>{basis.axes[2] ? in_order : line + parity * mesh.half(),
                               mesh.count(parity), basis.rows.around(coarse_i, coarse_j),
                               residual.around(i, j), products[colour_of(i, j, parity)]});
    if (basis.axes[2])
      split(line, line + basis.coarse.half(), in_order, basis.coarse.n[2]);
  }
}

template <class Real>
Interpolation<Real>::Interpolation(const Basis<Real> &basis, Colours needed) : basis(basis) {
  for (int colour = 0; colour < colours; ++colour) {
    if (!needed[colour] || parity(colour, 1) >= basis.fine.n[1])
      continue;
    const int between = colour & colour_of(basis.axes[0], basis.axes[1], basis.axes[2]);
    for (const Offset o : basis.support) {
      if (colour_of(o) != between)
        continue;
      const Offset parent = {o[0] < 0, o[1] < 0, basis.axes[2] ? o[2] < 0 : parity(colour, 2)};
      const Slot weight = basis.slot(o, parent);
      products[colour].push_back(
          {weight, {2 * parent[0] + parent[1], weight.at - basis.line_of(o)}});
    }
  }
}

template <class Real>
void Interpolation<Real>::run(Rows<Real> &fine, const Rows<Real> &coarse, Index i) const {
  const Mesh &mesh = basis.fine;
  const Index half = mesh.half(), coarse_i = basis.coarse_index(0, i);
  Real *const room = scratch<Real>(Use::parents, 4 * half);
  for (Index j = 0; j < mesh.n[1]; ++j) {
    const Index coarse_j = basis.coarse_index(1, j);
    const Real *parents[4] = {};
    const auto find_parent = [&](Index number) -> const Real * {
      const Real *line = coarse(coarse_i + number / 2, coarse_j + number % 2);
      if (!basis.axes[2])
        return line;
      merge(room + number * half, line, line + basis.coarse.half(), basis.coarse.n[2] + 1);
      return room + number * half;
    };
    for (int parity = 0; parity < 2; ++parity) {
      const Products &terms = products[colour_of(i, j, parity)];
      for (const Product &term : terms)
        if (!parents[term.value.row])
          parents[term.value.row] = find_parent(term.value.row);
      Real *const out = fine(i, j) + parity * half;
      if (!terms.empty())
        evaluate(Sum<Real, Real>{out, mesh.count(parity), basis.rows.around(coarse_i, coarse_j),
                                 parents, terms, 1, out});
    }
    mesh.wrap(fine(i, j));
  }
}

template void Coarsening::finish(float *, Index, Index) const;
template void Coarsening::finish(double *, Index, Index) const;
template class Restriction<float>;
template class Restriction<double>;
template class Interpolation<float>;
template class Interpolation<double>;

} // namespace fusion::solve::multigrid
