#include "solve/chains/kernels.h"

#include "lines/cells.h"

namespace fusion::solve::chains {
namespace {

using lines::Cell;
using lines::Cursor;
using lines::Pair;

/// Calls `Kernel::run_as<Weight, V>` for each vector of a cell's lanes.
template <class Kernel>
struct ForLanes {
  template <class V, class... Arguments>
  FUSION_INLINE static void run(const Strand &strand, const Arguments &...arguments) {
    for (int lane = 0; lane < Cell<V>::lanes; lane += Cell<V>::width)
      strand.cell.is_complex ? Kernel::template run_as<Pair<V>, V>(strand, lane, arguments...)
                             : Kernel::template run_as<V, V>(strand, lane, arguments...);
  }
};

struct Sources {
  template <class Weight, class V>
  FUSION_INLINE static void run_as(const Strand &strand, int lane, const Number *phi,
                                   double *vector) {
    const Cursor<Weight, const double *> weights{strand.weights + lane};
    const Cursor<Pair<V>> x{vector + lane};
    const int *positions = strand.figure.positions.data();
    const Figure::Read *reads = strand.reads.data();
    const Index points = strand.figure.points, block = strand.block;
    for (Index p = 0; p < points; ++p) {
      const Number value = phi[reads[p].point];
      const Index place = positions[p] * block;
      x.set(place, x[place] - weights[p] * Pair<V>{V{} + value.real(), V{} + value.imag()});
    }
  }
};

struct Moments {
  template <class Weight, class V>
  FUSION_INLINE static void run_as(const Strand &strand, int lane, const double *vector,
                                   double *cells) {
    const Cursor<Weight, const double *> weights{strand.weights + lane};
    const Cursor<Pair<V>, const double *> x{vector + lane};
    const Cursor<Pair<V>> sums{cells + lane};
    const int *positions = strand.figure.positions.data();
    const Figure::Read *reads = strand.reads.data();
    const Index points = strand.figure.points, block = strand.block;
    for (Index p = 0; p < points; ++p)
      sums.set(p, sums[p] + weights[p] * x[positions[reads[p].point] * block]);
  }
};

struct Rows {
  static constexpr Index chunk = 16;

  template <class V>
  FUSION_INLINE static void run(const double *row, Index count, Index length,
                                std::array<const double *, 2> forms, Number *results) {
    constexpr int width = Cell<V>::width, vectors = chunk / width;
    for (Index number = 0; number < count; ++number, row += length) {
      V sums[2][vectors] = {};
      Index done = 0;
      for (; done + chunk <= length; done += chunk)
#pragma GCC unroll 8
        for (int v = 0; v < vectors; ++v) {
          const Index at = done + Index{v} * width;
          const V entries = Cell<V>::load(row + at);
          sums[0][v] += entries * Cell<V>::load(forms[0] + at);
          sums[1][v] += entries * Cell<V>::load(forms[1] + at);
        }
      double parts[2] = {};
      for (int part = 0; part < 2; ++part) {
        for (int lane = 0; lane < chunk; ++lane)
          parts[part] += sums[part][lane / width][lane % width];
        for (Index at = done; at < length; ++at)
          parts[part] += row[at] * forms[part][at];
      }
      results[number] = {parts[0], parts[1]};
    }
  }
};

} // namespace

void subtract_sources(const Strand &strand, const Number *phi, double *vector) {
  lines::run_on<ForLanes<Sources>>(strand.cell.lanes, strand.vector_bits, strand, phi, vector);
}

void add_moments(const Strand &strand, const double *vector, double *sums) {
  lines::run_on<ForLanes<Moments>>(strand.cell.lanes, strand.vector_bits, strand, vector, sums);
}

void add_lanes(const double *cells, int lanes, Index count, Number *totals) {
  for (Index i = 0; i < count; ++i, cells += 2 * Index{lanes})
    for (int lane = 0; lane < lanes; ++lane)
      totals[i] += Number(cells[lane], cells[lanes + lane]);
}

void multiply_rows(const Number *rows, Index count, Index columns,
                   std::array<const double *, 2> forms, Number *results) {
  lines::run_wide<Rows>(widest_vector_bits(), reinterpret_cast<const double *>(rows), count,
                        2 * columns, forms, results);
}

} // namespace fusion::solve::chains
