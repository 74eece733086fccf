#include "solve/multigrid/space.h"

#include "solve/multigrid/kernels.h"

#include <cmath>

namespace fusion::solve::multigrid {

Rows<double> Space::vector(Arena &arena, int depth) const {
  Rows<double> rows(arena, mesh, parts * n, depth);
  rows.allocate();
  return rows;
}

Window Space::window(const Rows<double> &rows, Index run) const {
  if (mesh.slab().empty())
    return {};
  const Index first = mesh.slab().begin;
  return {reinterpret_cast<std::byte *>(rows(first, 0) + run * n) - first * rows.slice_bytes(),
          {rows.slice_bytes(), rows.row_bytes(), sizeof(double)}};
}

void Space::clear(Rows<double> &vector) const {
  for_each_slice(mesh, [&](Index i) { vector.clear(i); });
}

void Space::scale(Rows<double> &to, const Rows<double> &from, double factor) const {
  for_each_row(
      [&](Index i, Index j) { multigrid::scale(to(i, j), from(i, j), factor, parts * n); });
}

void Space::add(Rows<double> &to, const Rows<double> &from, Number factor) const {
  const double factors[] = {factor.real(), factor.imag()};
  for_each_row([&](Index i, Index j) {
    for_each_term([&](int result, int left, int right, double sign) {
      multigrid::add(to(i, j) + result * n, from(i, j) + right * n, sign * factors[left], n);
    });
  });
}

template <class Visit>
Number Space::total(const Visit &visit) {
  tally.start(mesh, 2);
  for_each_row([&](Index i, Index j) { visit(tally[i], i, j); });
  const std::span<const double> totals = tally.totals();
  return {totals[0], totals[1]};
}

Number Space::dot(const Rows<double> &a, const Rows<double> &b) {
  return total([&](double *sums, Index i, Index j) {
    for_each_term([&](int result, int left, int right, double sign) {
      sums[result] +=
          (left ? -sign : sign) * multigrid::dot(a(i, j) + left * n, b(i, j) + right * n, n);
    });
  });
}

double Space::norm(const Rows<double> &vector) {
  const Number square = total([&](double *sums, Index i, Index j) {
    *sums += multigrid::dot(vector(i, j), vector(i, j), parts * n);
  });
  return std::sqrt(square.real());
}

double Space::size(const Rows<double> &vector) {
  const Number magnitudes = total(
      [&](double *sums, Index i, Index j) { *sums += sum_of_magnitudes(vector(i, j), parts * n); });
  return magnitudes.real();
}

void Space::remove_mean(Rows<double> &vector) {
  Number mean = total([&](double *sums, Index i, Index j) {
    for (int part = 0; part < parts; ++part)
      sums[part] += sum(vector(i, j) + part * n, n);
  });
  mean /= static_cast<double>(mesh.points());
  for_each_row([&](Index i, Index j) {
    for (int part = 0; part < parts; ++part)
      shift(vector(i, j) + part * n, part ? mean.imag() : mean.real(), 1, n);
  });
}

} // namespace fusion::solve::multigrid
