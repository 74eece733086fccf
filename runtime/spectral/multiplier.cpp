#include "spectral/multiplier.h"

#include "spectral/slab.h"

#include <atomic>
#include <memory>
#include <utility>

namespace fusion::spectral {
namespace {

constexpr Index slab_points = 4096;
constexpr Index fewest_threaded_points = 1 << 15;

DimOrder dims_of_multiplier(const Problem &problem) {
  DimOrder dims;
  for (int dim = 0; dim < problem.rank(); ++dim)
    if (problem.dims[dim].declared.in_multiplier)
      dims.push_back(dim);
  return dims;
}

/// A box with at most one point along the dimensions that the multiplier lacks.
Box collapsed(const Problem &problem, Box box) {
  for (int dim = 0; dim < problem.rank(); ++dim)
    if (!problem.dims[dim].declared.in_multiplier)
      box[dim] = {0, std::min<Index>(box[dim].size(), 1)};
  return box;
}

/// One thread's room for the kernel to fill.
class Sample {
public:
  Sample(const Problem &problem, const Launch &launch, const Box &largest)
      : dims(dims_of_multiplier(problem)), kernel{launch, dims, problem.multiplier},
        frame(arena, problem.multiplier, dims, largest, 1),
        memory(arena.bytes() / sizeof(Complex)) {}

  View take(const Box &box) {
    const View view = frame.view(reinterpret_cast<std::byte *>(memory.data()), 0, box);
    kernel.fill(box, view, kernel.element);
    return view;
  }

private:
  DimOrder dims;
  SlabKernel kernel;
  Arena arena;
  Frame frame;
  std::vector<Complex> memory;
};

Index lines_in(const Problem &problem, const Route &route, const Box &box) {
  return volume(problem.rank(), box) / std::ssize(route.kept[route.order.back()]);
}

} // namespace

Survey::Survey(const Problem &problem, const Launch &multiplier, const Box &box, int parts,
               int part)
    : problem(problem) {
  const int rank = problem.rank();
  const DimOrder dims = dims_of_multiplier(problem);
  Sizes starts{};
  for (const int dim : dims) {
    starts[dim] = std::ssize(found);
    found.resize(found.size() + (problem.dims[dim].transformed() ? box[dim].size() : 0));
  }
  const Box whole = collapsed(problem, box);
  const Cells slabs(rank, whole, fit(rank, whole, {}, dims, slab_points));
  const Interval own = part_of({0, slabs.count()}, parts, part);
  const int last = dims.back();
  const Index reals = parts_in(problem.multiplier);
  Sizes rows_whole{};
  rows_whole.fill(1);
  rows_whole[last] = sweep::unbounded;

#pragma omp parallel if (own.size() * slab_points >= fewest_threaded_points)
  {
    Sample sample(problem, multiplier, slabs[0]);
    std::vector<std::uint8_t> seen(found.size());
    const auto mark = [&](int dim, Index index) {
      if (problem.dims[dim].transformed())
        seen[starts[dim] + index] = 1;
    };
#pragma omp for schedule(static)
    for (Index number = own.begin; number < own.end; ++number) {
      const Box slab = slabs[number];
      const View view = sample.take(slab);
      const Cells rows(rank, slab, rows_whole);
      for (Index count = 0; count < rows.count(); ++count) {
        const Box row = rows[count];
        const auto *values = reinterpret_cast<const double *>(view.at(rank, row));
        bool some = false;
        for (Index i = 0; i < row[last].size() * reals; ++i)
          if (values[i] != 0) {
            some = true;
            mark(last, row[last].begin + (reals == 1 ? i : i / 2));
          }
        for (std::size_t i = 0; some && i + 1 < dims.size(); ++i)
          mark(dims[i], row[dims[i]].begin);
      }
    }
#pragma omp critical
    std::ranges::transform(found, seen, found.begin(), std::bit_or());
  }
}

Support Survey::support() const {
  Support support = problem.all_modes();
  const std::uint8_t *flags = found.data();
  for (int dim = 0; dim < problem.rank(); ++dim) {
    const ProblemDim &own = problem.dims[dim];
    if (!own.transformed())
      continue;
    std::erase_if(support[dim], [&](Index mode) {
      return flags[own.index_of(mode)] == 0 &&
             (!problem.is_real() || flags[own.index_of(-mode)] == 0);
    });
    if (support[dim].empty())
      support[dim].push_back(0);
    flags += own.points();
  }
  return support;
}

void Band::apply(Complex *line, Interval active, Element element) const {
  const Interval own = modes.empty() ? Interval{active.end, active.end} : modes;
  std::fill(line + active.begin, line + own.begin, Complex{});
  std::fill(line + own.end, line + active.end, Complex{});
  Complex *z = line + own.begin;
  if (element == Element::real) {
    for (Index i = 0; i < own.size(); ++i)
      z[i] = {z[i].re * values[i], z[i].im * values[i]};
    return;
  }
  for (Index i = 0; i < own.size(); ++i) {
    const double re = values[2 * i], im = values[2 * i + 1];
    z[i] = {z[i].re * re - z[i].im * im, z[i].re * im + z[i].im * re};
  }
}

/// One thread's part of `Multiplier::evaluate`.
class Multiplier::Evaluator {
public:
  Evaluator(const Multiplier &owner, const Launch &launch, const Box &largest,
            std::atomic<Index> &used)
      : owner(owner), problem(owner.problem), kept(owner.route.kept),
        along(owner.route.order.back()), across(dims_of_multiplier(problem).back()),
        reals(parts_in(problem.multiplier)), used(used), line(kept[along].size() * reals) {
    for (int side = 0; side < (problem.is_real() ? 2 : 1); ++side) {
      Side &own = sides.emplace_back(
          std::make_unique<Sample>(problem, launch,
                                   with(largest, along, {0, problem.dims[along].points()})),
          side == 0 ? 1 : -1);
      for (Index position = 0; position < std::ssize(kept[along]); ++position) {
        const Index index = own.indices.emplace_back(index_of(own, along, position));
        own.span = hull(own.span, {index, index + 1});
      }
    }
  }

  /// `lines` is one point wide, but along the lines and along the kernel's rows.
  void evaluate(const Box &lines) {
    if (across == along)
      return evaluate_run(lines);
    // The kernel fills boxes, so it is given runs of modes that are neighbours on their axis.
    for (Index first = lines[across].begin, next = first; first < lines[across].end; first = next) {
      const auto follows = [&](const Side &side) {
        return std::abs(index_of(side, across, next) - index_of(side, across, next - 1)) == 1;
      };
      for (++next; next < lines[across].end && std::ranges::all_of(sides, follows);)
        ++next;
      evaluate_run(with(lines, across, {first, next}));
    }
  }

private:
  /// The modes themselves, or their negatives.
  struct Side {
    Side(std::unique_ptr<Sample> sample, int sign) : sample(std::move(sample)), sign(sign) {}

    std::unique_ptr<Sample> sample;
    int sign;
    std::vector<Index> indices; ///< On the line's axis, of each kept mode.
    Interval span{0, 0};
  };

  Index index_of(const Side &side, int dim, Index position) const {
    const ProblemDim &own = problem.dims[dim];
    return own.transformed() ? own.index_of(side.sign * kept[dim][position]) : position;
  }

  /// Where some lines are on the kernel's axes, with `extent` along them.
  Box on_axes(const Side &side, Box lines, Interval extent) const {
    for (int dim = 0; dim < problem.rank(); ++dim) {
      const Index first = index_of(side, dim, lines[dim].begin),
                  last = index_of(side, dim, lines[dim].end - 1);
      lines[dim] = {std::min(first, last), std::max(first, last) + 1};
    }
    return with(lines, along, extent);
  }

  void evaluate_run(const Box &lines) {
    const auto take = [&](const Side &side) {
      return side.sample->take(on_axes(side, lines, side.span));
    };
    const View plain = take(sides[0]), mirror = problem.is_real() ? take(sides[1]) : plain;
    for (Index i = 0; i < (across == along ? 1 : lines[across].size()); ++i) {
      const Index position = lines[across].begin + i;
      const Box one = with(lines, across, {position, position + 1});
      const auto row_of = [&](const Side &side, const View &view) {
        return Row{view.at(problem.rank(), on_axes(side, one, {0, 0})), view.strides[along]};
      };
      combine(row_of(sides.front(), plain), row_of(sides.back(), mirror));
      *reinterpret_cast<Band *>(owner.table.at(problem.rank(), one)) = keep();
    }
  }

  void combine(Row plain, Row mirror) {
    const bool real = problem.is_real();
    for (std::size_t mode = 0; mode < kept[along].size(); ++mode) {
      const double *a = &plain.at<double>(sides.front().indices[mode]),
                   *b = &mirror.at<double>(sides.back().indices[mode]);
      line[mode * reals] = real ? (a[0] + b[0]) / 2 : a[0];
      if (reals == 2)
        line[mode * reals + 1] = real ? (a[1] - b[1]) / 2 : a[1];
    }
  }

  /// Stores the line, without the zeros at its ends.
  Band keep() {
    Index begin = 0, end = std::ssize(line);
    while (begin < end && line[begin] == 0)
      ++begin;
    while (begin < end && line[end - 1] == 0)
      --end;
    const Interval modes{begin / reals, (end + reals - 1) / reals};
    double *values = owner.values + used.fetch_add(modes.size() * reals);
    std::copy(line.begin() + modes.begin * reals, line.begin() + modes.end * reals, values);
    return {modes, values};
  }

  const Multiplier &owner;
  const Problem &problem;
  const Support &kept;
  int along, across;
  Index reals;
  std::atomic<Index> &used;
  std::vector<double> line;
  std::vector<Side> sides;
};

Multiplier::Multiplier(const Problem &problem, const Route &route, const Box &box,
                       std::byte *memory)
    : problem(problem), route(route), box(collapsed(problem, box)),
      table(memory, Element::real, 0, box),
      values(
          reinterpret_cast<double *>(memory + lines_in(problem, route, this->box) * sizeof(Band))) {
  Index stride = sizeof(Band);
  for (int dim = problem.rank() - 1; dim >= 0; --dim) {
    if (dim == route.order.back() || !problem.dims[dim].declared.in_multiplier)
      continue;
    table.strides[dim] = stride;
    table.origin -= box[dim].begin * stride;
    stride *= box[dim].size();
  }
}

Index Multiplier::bytes_for(const Problem &problem, const Route &route, const Box &box) {
  const Box own = collapsed(problem, box);
  return lines_in(problem, route, own) * Index{sizeof(Band)} +
         volume(problem.rank(), own) * bytes_of(problem.multiplier);
}

void Multiplier::evaluate(const Launch &launch) {
  constexpr Index row_points = 16;
  const Index points = volume(problem.rank(), box);
  if (points == 0)
    return;
  Sizes sizes{};
  sizes.fill(1);
  sizes[dims_of_multiplier(problem).back()] = row_points;
  sizes[route.order.back()] = sweep::unbounded;
  const Cells cells(problem.rank(), box, sizes);
  std::atomic<Index> used = 0;
#pragma omp parallel if (points >= fewest_threaded_points)
  {
    Evaluator evaluator(*this, launch, cells[0], used);
#pragma omp for schedule(static)
    for (Index number = 0; number < cells.count(); ++number)
      evaluator.evaluate(cells[number]);
  }
}

Index Multiplier::usual_width(const DimOrder &order, int lanes) const {
  if (volume(problem.rank(), box) == 0)
    return 0;
  Index lines = 0, groups = 0, total = 0;
  Interval group{0, 0};
  const auto close = [&] {
    groups += !group.empty();
    total += std::exchange(group, {0, 0}).size();
  };
  for_each_point<1>(std::span(order).first(order.size() - 1), box, {&table}, [&](auto places) {
    group = hull(group, reinterpret_cast<const Band *>(places[0])->modes);
    if (++lines % lanes == 0)
      close();
  });
  close();
  return total / std::max<Index>(groups, 1);
}

void Multiplier::narrow(Box &part, std::span<const int> dims) const {
  int varying[max_rank];
  std::size_t count = 0;
  for (int dim = 0; dim < problem.rank(); ++dim)
    if (table.strides[dim] != 0)
      varying[count++] = dim;
  const auto is_empty = [&](int dim, Index index) {
    bool empty = true;
    for_each_point<1>(
        {varying, count}, with(part, dim, {index, index + 1}), {&table},
        [&](auto places) { empty &= reinterpret_cast<const Band *>(places[0])->modes.empty(); });
    return empty;
  };
  for (const int dim : dims) {
    Interval &own = part[dim];
    while (!own.empty() && is_empty(dim, own.end - 1))
      --own.end;
    while (!own.empty() && is_empty(dim, own.begin))
      ++own.begin;
  }
}

} // namespace fusion::spectral
