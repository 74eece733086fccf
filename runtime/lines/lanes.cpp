#include "lines/lanes.h"

#include "lines/cells.h"

#include <utility>

namespace fusion::lines {
namespace {

enum class Action : std::uint8_t { gather, accumulate, scatter };

/// How a vector's lanes lie in an array.
enum class Spacing : std::uint8_t { packed, same, scattered };

/// The type of each part of a stored number.
template <class S>
using PartOf =
    std::conditional_t<std::is_same_v<S, float> || std::is_same_v<S, SingleComplex>, float, double>;

/// Neighbouring reals of either precision.
template <class V, class T>
FUSION_INLINE V load_reals(const T *from) {
  simd::Like<T, V> stored;
  __builtin_memcpy(&stored, from, sizeof stored);
  return simd::convert<double>(stored);
}

template <class T, class V>
FUSION_INLINE void store_reals(T *to, const V &value) {
  const auto stored = simd::convert<T>(value);
  __builtin_memcpy(to, &stored, sizeof stored);
}

/// The points of some lines that fill a vector, which are stored as `S`.
template <class V, class S, Spacing How>
struct Points {
  static constexpr int width = Cell<V>::width;
  static constexpr bool is_complex = std::is_class_v<S>;
  using T = PartOf<S>;

  FUSION_INLINE Points(const Index *lanes) { // NOLINT(google-explicit-constructor)
    std::copy_n(lanes, width, offsets);
  }

  FUSION_INLINE S *at(std::byte *row, int lane) const {
    return reinterpret_cast<S *>(row + offsets[lane]);
  }

  template <int Part>
  FUSION_INLINE double number(std::byte *row, int lane) const {
    if constexpr (is_complex)
      return Part == 0 ? at(row, lane)->re : at(row, lane)->im;
    else
      return static_cast<double>(*at(row, lane));
  }

  template <int Part, int... Lanes>
  FUSION_INLINE V each(std::byte *row, std::integer_sequence<int, Lanes...>) const {
    return V{number<Part>(row, How == Spacing::same ? 0 : Lanes)...};
  }

  template <int Part>
  FUSION_INLINE V load(std::byte *row) const {
    if constexpr (Part == 1 && !is_complex)
      return V{};
    else if constexpr (How != Spacing::packed)
      return each<Part>(row, std::make_integer_sequence<int, width>());
    else if constexpr (is_complex)
      return simd::convert<double>(simd::load_part<simd::Like<T, V>, Part>(at(row, 0)));
    else
      return load_reals<V>(at(row, 0));
  }

  FUSION_INLINE void store(std::byte *row, const double *cell) const {
    constexpr Index imaginary = Cell<V>::lanes;
    if constexpr (How == Spacing::packed && is_complex) {
      simd::store(at(row, 0), simd::convert<T>(Cell<V>::load(cell)),
                  simd::convert<T>(Cell<V>::load(cell + imaginary)));
    } else if constexpr (How == Spacing::packed) {
      store_reals(at(row, 0), Cell<V>::load(cell));
    } else {
#pragma GCC unroll 8
      for (int lane = 0; lane < width; ++lane)
        if constexpr (is_complex)
          *at(row, lane) = {static_cast<T>(cell[lane]), static_cast<T>(cell[lane + imaginary])};
        else
          *at(row, lane) = static_cast<S>(cell[lane]);
    }
  }

  Index offsets[width];
};

/// Exchanges the lanes and the vectors of a square.
template <class V, int Width>
FUSION_INLINE void transpose(V (&square)[Width]) {
#pragma GCC unroll 3
  for (int done = 1; done < Width; done *= 2) {
    V zipped[Width];
#pragma GCC unroll 4
    for (int i = 0; i < Width / 2; ++i) {
      zipped[2 * i] = simd::interleave<0>(square[i], square[i + Width / 2]);
      zipped[2 * i + 1] = simd::interleave<Width / 2>(square[i], square[i + Width / 2]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < Width; ++i)
      square[i] = zipped[i];
  }
}

template <Action Do>
struct Copy {
  Bundle bundle;
  Cells cells;
  Lines lines;
  Index count;
  double sign;

  template <class V>
  FUSION_INLINE void put(double *cell, const V &value) const {
    if constexpr (Do == Action::accumulate)
      Cell<V>::store(cell, Cell<V>::load(cell) + sign * value);
    else
      Cell<V>::store(cell, value);
  }

  /// Short lines that lie side by side are read in an order that the processor cannot foresee. So
  /// for each point of a vector, this fetches as many bytes of what comes after them.
  template <class V, class S>
  FUSION_INLINE void prefetch(const Index *offsets, Index point) const {
    constexpr Index bytes = Cell<V>::width * sizeof(S), line_bytes = 64, ahead = 4096;
    if (Cell<V>::width > 1 && lines.stride > 0 && count * lines.stride <= ahead / 2)
      for (Index line = 0; line < bytes; line += line_bytes)
        __builtin_prefetch(lines.start + offsets[0] + point * bytes + ahead + line);
  }

  template <class V, class S, Spacing How>
  FUSION_INLINE void run_points(const Index *offsets, double *cell, Interval range) const {
    const Points<V, S, How> points(offsets);
    std::byte *row = lines.start + range.begin * lines.stride;
    cell += range.begin * cells.step;
    for (Index i = range.begin; i < range.end; ++i, row += lines.stride, cell += cells.step) {
      if constexpr (How == Spacing::scattered)
        prefetch<V, S>(points.offsets, i);
      if constexpr (Do == Action::scatter) {
        points.store(row, cell);
      } else {
        put(cell, points.template load<0>(row));
        if (cells.is_complex)
          put(cell + Cell<V>::lanes, points.template load<1>(row));
      }
    }
  }

  /// For lines that are contiguous, as are the cells' parts. Gives the points that are left.
  template <class V, class S>
  FUSION_INLINE Interval run_squares(const Index *offsets, double *cell, Interval range) const {
    constexpr int width = Cell<V>::width, parts = std::is_class_v<S> ? 2 : 1;
    const Points<V, PartOf<S>, Spacing::scattered> points(offsets);
    for (; range.size() >= width / parts; range.begin += width / parts) {
      std::byte *row = lines.start + range.begin * Index{sizeof(S)};
      const auto part = [&](int i) {
        return cell + (range.begin + i / parts) * cells.step + i % parts * group_lanes;
      };
      for (int i = 0; i < width / parts; ++i)
        prefetch<V, S>(points.offsets, range.begin + i);
      V square[width];
#pragma GCC unroll 8
      for (int i = 0; i < width; ++i)
        square[i] =
            Do == Action::scatter ? Cell<V>::load(part(i)) : load_reals<V>(points.at(row, i));
      transpose(square);
#pragma GCC unroll 8
      for (int i = 0; i < width; ++i)
        Do == Action::scatter ? store_reals(points.at(row, i), square[i]) : put(part(i), square[i]);
    }
    return range;
  }

  template <class V, class S>
  FUSION_INLINE void run_vector(const Index *offsets, double *cell, Interval range) const {
    if constexpr (Cell<V>::width > 1 && !std::is_integral_v<S>) {
      Index gaps = 0, changes = 0;
      for (int lane = 0; lane < Cell<V>::width; ++lane) {
        gaps |= offsets[lane] - offsets[0] - lane * Index{sizeof(S)};
        changes |= offsets[lane] - offsets[0];
      }
      if (gaps == 0)
        return run_points<V, S, Spacing::packed>(offsets, cell, range);
      if (Do != Action::scatter && changes == 0)
        return run_points<V, S, Spacing::same>(offsets, cell, range);
      if (lines.stride == sizeof(S) && cells.is_complex == std::is_class_v<S>)
        range = run_squares<V, S>(offsets, cell, range);
    }
    run_points<V, S, Spacing::scattered>(offsets, cell, range);
  }

  template <class V, class S>
  FUSION_INLINE void run_stored() const {
    // If a line's points are far apart, a few rows of the array are read from end to end at a time.
    constexpr Index rows_at_once = 8;
    const Index chunk = lines.stride < far_bytes ? count : rows_at_once;
    for (Index first = 0; first < count; first += chunk)
      for (Index group = 0; group < bundle.groups; ++group)
        for (int lane = 0; lane < Cell<V>::lanes; lane += Cell<V>::width)
          run_vector<V, S>(lines.offsets + group * Cell<V>::lanes + lane,
                           cells.start + group * cells.group_step + lane,
                           {first, std::min(first + chunk, count)});
  }

  template <class V>
  FUSION_INLINE static void run(const Copy &given) {
    // The compiler can see that no store changes a local copy.
    const Copy copy = given;
    if (copy.lines.element == Element::real)
      return copy.run_stored<V, double>();
    if (copy.lines.element == Element::complex)
      return copy.run_stored<V, Complex>();
    if constexpr (Do != Action::accumulate) {
      if (copy.lines.element == Element::single)
        return copy.run_stored<V, float>();
      if (copy.lines.element == Element::single_complex)
        return copy.run_stored<V, SingleComplex>();
    }
    if constexpr (Do == Action::gather)
      copy.lines.element == Element::boolean ? copy.run_stored<V, bool>()
                                             : copy.run_stored<V, Index>();
  }

  void operator()() const { run_on<Copy>(bundle.lanes, bundle.vector_bits, *this); }
};

} // namespace

Index stride_along(const Array &array, int axis) {
  const int dim = dim_along(array, axis);
  return dim < 0 ? 0 : array.strides[dim] * bytes_of(array.element);
}

int Batch::dim_along(int axis) const {
  const int dim = static_cast<int>(std::find(axes, axes + rank, axis) - axes);
  return dim < rank ? dim : -1;
}

void Batch::locate(const Index *strides, Index first, Index points, Index *sums) const {
  if (rank == 0)
    return static_cast<void>(std::fill_n(sums, points, 0));
  Index point[max_rank], sum = 0, rest = first;
  for (int dim = rank - 1; dim >= 0; rest /= box[dim--].size()) {
    point[dim] = rest % box[dim].size();
    sum += (box[dim].begin + point[dim]) * strides[dim];
  }
  const int last = rank - 1;
  const Index real = std::min(points, count() - first), step = strides[last];
  for (Index done = 0; done < real;) {
    const Index run = std::min(real - done, box[last].size() - point[last]);
    for (Index i = 0; i < run; ++i)
      sums[done + i] = sum + i * step;
    done += run;
    sum -= std::exchange(point[last], 0) * step;
    for (int dim = last - 1; dim >= 0; --dim) {
      sum += strides[dim];
      if (++point[dim] < box[dim].size())
        break;
      sum -= std::exchange(point[dim], 0) * strides[dim];
    }
  }
  std::fill(sums + real, sums + points, sums[real - 1]);
}

void Batch::locate(const Array &array, Index first, Index points, Index *offsets) const {
  Index strides[max_rank];
  for (int dim = 0; dim < rank; ++dim)
    strides[dim] = stride_along(array, axes[dim]);
  locate(strides, first, points, offsets);
}

void gather(const Bundle &bundle, const Cells &cells, const Lines &lines, Index count) {
  Copy<Action::gather>{bundle, cells, lines, count, 1}();
}

void accumulate(const Bundle &bundle, const Cells &cells, const Lines &lines, Index count,
                double sign) {
  Copy<Action::accumulate>{bundle, cells, lines, count, sign}();
}

void scatter(const Bundle &bundle, const Cells &cells, const Lines &lines, Index count) {
  Copy<Action::scatter>{bundle, cells, lines, count, 1}();
}

} // namespace fusion::lines
