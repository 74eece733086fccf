#include "solve/banded/assembly.h"

#include <cmath>
#include <limits>
#include <utility>

namespace fusion::solve::banded {
namespace {

Lines from(Lines lines, Index first) {
  lines.start += first * lines.stride;
  return lines;
}

/// Zero times anything is zero, as a term is absent where its coefficient is.
void multiply(double *number, Index lanes, double by_re, double by_im) {
  const double re = number[0], im = number[lanes];
  const double product_re = re * by_re - im * by_im, product_im = re * by_im + im * by_re,
               size = std::abs(re) + std::abs(im);
  number[0] = size == 0 ? 0 : product_re;
  number[lanes] = size == 0 ? 0 : product_im;
}

BandForm plain_form(BandForm form, bool is_complex) {
  form.cell.is_complex = is_complex;
  form.pivots = false;
  return form;
}

bool has_idle_rows(const Arrangement &arrangement) {
  for (int unknown = 0; unknown < std::ssize(arrangement.members); ++unknown)
    if (Mask::is_needed(arrangement, unknown))
      return true;
  return arrangement.has_gaps();
}

} // namespace

Assembler::Assembler(const Coefficients &coefficients)
    : coefficients(coefficients), arrangement(coefficients.arrangement), system(arrangement.system),
      is_modal(!arrangement.modal_axes.empty()), point(system.domain().axes.size()),
      modes(point.size()), offsets(Bundle::most_lanes) {
  for (const int axis : arrangement.modal_axes)
    modes[axis].resize(Bundle::most_lanes);
}

Index Assembler::scratch_size(const Arrangement &arrangement, const BandForm &form) {
  const bool is_modal = !arrangement.modal_axes.empty();
  Index weights = is_modal || !arrangement.system.links.empty();
  for (const Link &link : arrangement.system.links)
    weights += 1 + (link.kind == LinkKind::pick ? 2 * std::ssize(link.axes) : 0);
  return (weights * 2 * arrangement.blocks + (has_idle_rows(arrangement) ? form.rows : 0)) *
             form.cell.lanes +
         (is_modal ? 3 * plain_form(form, false).group_size() : 0);
}

bool Assembler::run(const BandForm &wanted, const Batch &lines, const Bundle &part, double *band,
                    double *scratch) {
  form = sums_form = wanted;
  batch = &lines;
  tile = part;
  located = nullptr;
  unused = scratch;
  const auto take_zeros = [&](Index group_size) {
    return std::exchange(unused, std::fill_n(unused, tile.groups * group_size, 0.0));
  };
  std::fill_n(sums = band, tile.groups * form.group_size(), 0.0);
  solved = has_idle_rows(arrangement) ? take_zeros(form.rows * tile.lanes) : nullptr;
  if (is_modal) {
    sums = take_zeros((sums_form = plain_form(form, true)).group_size());
    sizes = take_zeros((sizes_form = plain_form(form, false)).group_size());
  }
  for (const int axis : arrangement.modal_axes) {
    Index strides[max_rank] = {};
    strides[batch->dim_along(axis)] = 1;
    batch->locate(strides, tile.first, tile.all_lanes(), modes[axis].data());
    const Index lowest = arrangement.lowest_mode(axis);
    for (Index &index : std::span(modes[axis]).first(tile.all_lanes()))
      index += lowest;
  }
  for (int unknown = 0; unknown < std::ssize(arrangement.members); ++unknown)
    add_rows(unknown);
  const bool fits = !is_modal || round_off(band);
  if (solved)
    fill_gaps(band);
  return fits;
}

void Assembler::add_rows(int unknown) {
  const Member &member = arrangement.members[reader = unknown];
  for (Index number = 0; !member.line.empty() && number < std::ssize(member.slots); ++number) {
    place(member.points, number, point.data());
    slot = member.slots[number];
    add_terms(system.unknowns[unknown].terms, nullptr);
    if (coefficients.added_diagonal)
      add_pins();
    if (solved)
      note_solved();
  }
}

Lines Assembler::lines_of(const Array &input) {
  if (std::exchange(located, &input) != &input)
    batch->locate(input, tile.first, tile.all_lanes(), offsets.data());
  Index offset = 0;
  for (int dim = 0; dim < input.rank; ++dim)
    offset += point[input.dims[dim].axis] * input.strides[dim];
  return {input.data<std::byte>() + offset * bytes_of(input.element), input.element,
          stride_along(input, arrangement.line_axis), offsets.data()};
}

Cells Assembler::cells_of(const BandForm &shape, double *band, const Stretch &stretch,
                          int column) const {
  const Index block = arrangement.block_size, row = stretch.block * block + slot,
              diagonal = shape.below() + stretch.distance * block + column - slot;
  return {band + (row * shape.width() + diagonal) * shape.cell.size(), shape.cell.is_complex,
          stretch.step * block * shape.width() * shape.cell.size(), shape.group_size()};
}

Assembler::Weight Assembler::take_weight() {
  return std::exchange(unused, unused + 2 * tile.all_lanes() * line().size());
}

template <class Visit>
void Assembler::for_each_number(const Visit &visit) const {
  for (Index cell = 0, cells = tile.groups * line().size(); cell < cells; ++cell)
    for (int lane = 0; lane < tile.lanes; ++lane)
      visit(2 * cell * tile.lanes + lane);
}

template <class Factor>
void Assembler::scale_lanes(Weight weight, const Factor &factor) const {
  const Index count = line().size(), step = 2 * tile.lanes;
  const int lanes = tile.lanes;
  for (Index group = 0; group < tile.groups; ++group) {
    double re[group_lanes], im[group_lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      const Complex own = factor(group * lanes + lane);
      re[lane] = own.re;
      im[lane] = own.im;
    }
    for (Index i = 0; i < count; ++i, weight += step)
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane)
        multiply(weight + lane, lanes, re[lane], im[lane]);
  }
}

Assembler::Weight Assembler::weigh(const Array &input, Weight outer) {
  const Weight weight = take_weight();
  const Index step = 2 * tile.lanes;
  gather(tile, {weight, true, step, step * line().size()}, from(lines_of(input), line().begin),
         line().size());
  if (outer)
    for_each_number([&, lanes = tile.lanes](Index at) {
      const Complex own = {weight[at], weight[at + lanes]};
      weight[at] = outer[at];
      weight[at + lanes] = outer[at + lanes];
      multiply(weight + at, lanes, own.re, own.im);
    });
  return weight;
}

void Assembler::add_terms(const std::vector<Term> &terms, Weight outer) {
  double *const mark = unused;
  for (const Term &term : terms) {
    const Array &coefficient = *coefficients.inputs[term.coefficient];
    const Link *link = system.link_of(term);
    if (!link) {
      add_read(term, coefficient, outer);
    } else if (const Weight weight = weigh(coefficient, outer); link->kind == LinkKind::sum) {
      add_sum(*link, 0, weight);
    } else if (link->kind == LinkKind::filter) {
      add_filter(*link, weight);
    } else {
      Weight indices[max_rank];
      for (std::size_t i = 0; i < link->axes.size(); ++i)
        indices[i] = weigh(*coefficients.inputs[link->inputs[i]], nullptr);
      add_pick(*link, 0, indices, weight);
    }
    unused = mark;
  }
}

void Assembler::add_read(const Term &term, const Array &coefficient, Weight outer) {
  const std::optional<Landing> landing = arrangement.landing(term, point.data());
  if (!landing)
    return;
  const std::vector<Stretch> &stretches = arrangement.stretches(reader, term);
  if (!outer && !is_modal) {
    const Lines lines = lines_of(coefficient);
    for (const Stretch &stretch : stretches)
      accumulate(tile, cells_of(form, sums, stretch, landing->slot), from(lines, stretch.first),
                 stretch.count, stretch.sign * landing->sign);
    return;
  }
  const Weight weight = weigh(coefficient, outer);
  for (const int axis : arrangement.modal_axes)
    if (const Index offset = term.offsets[system.unknowns[term.source].dim_along(axis)])
      scale_lanes(weight,
                  [&](Index lane) { return coefficients.root(axis, offset * mode(axis, lane)); });
  add_weight(weight, stretches, *landing);
}

void Assembler::add_pins() {
  const std::vector<Stretch> &stretches = arrangement.members[reader].stretches;
  if (!is_modal) {
    const Lines lines = lines_of(*coefficients.added_diagonal);
    for (const Stretch &stretch : stretches)
      accumulate(tile, cells_of(form, sums, stretch, slot), from(lines, stretch.first),
                 stretch.count, 1);
    return;
  }
  const Weight weight = weigh(*coefficients.added_diagonal, nullptr);
  for (const int axis : arrangement.modal_axes)
    if (coefficients.pins_mode_zero(axis))
      scale_lanes(weight, [&](Index lane) { return Complex{mode(axis, lane) == 0 ? 1. : 0., 0}; });
  add_weight(weight, stretches, {slot, 1});
  unused = weight;
}

void Assembler::add_weight(Weight weight, const std::vector<Stretch> &stretches,
                           const Landing &landing) {
  const Index lanes = tile.lanes;
  for (const Stretch &stretch : stretches) {
    const double sign = stretch.sign * landing.sign;
    const auto add = [&](const Cells &cells, const auto &action) {
      for (Index group = 0; group < tile.groups; ++group)
        for (Index i = 0; i < stretch.count; ++i) {
          const double *own =
              weight + 2 * lanes * (group * line().size() + stretch.first - line().begin + i);
          action(cells.start + group * cells.group_step + i * cells.step, own);
        }
    };
    add(cells_of(sums_form, sums, stretch, landing.slot),
        [&, size = sums_form.cell.size()](double *cell, const double *own) {
#pragma omp simd
          for (Index part = 0; part < size; ++part)
            cell[part] += sign * own[part];
        });
    if (is_modal)
      add(cells_of(sizes_form, sizes, stretch, landing.slot), [&](double *cell, const double *own) {
#pragma omp simd
        for (Index lane = 0; lane < lanes; ++lane)
          cell[lane] += std::abs(own[lane]) + std::abs(own[lane + lanes]);
      });
  }
}

void Assembler::add_sum(const Link &link, std::size_t done, Weight weight) {
  // A sum over a modal axis is a factor. The factors come first, since they change the weight.
  for (const int axis : link.axes)
    if (done == 0 && arrangement.is_modal(axis))
      scale_lanes(weight, [&, n = static_cast<double>(system.axis(axis).size())](Index lane) {
        return Complex{mode(axis, lane) == 0 ? n : 0, 0};
      });
  if (done == link.axes.size())
    return add_terms(link.terms, weight);
  const int axis = link.axes[done];
  const Points points = std::ranges::find(link.dims, axis, &OperatorDim::axis)->points;
  const Index before = point[axis],
              count = arrangement.is_modal(axis) ? 1 : system.axis(axis).count(points);
  for (point[axis] = 0; point[axis] < count; ++point[axis])
    add_sum(link, done + 1, weight);
  point[axis] = before;
}

/// An index may vary along the line and the batch, so each of its values takes its own part of the
/// weight.
void Assembler::add_pick(const Link &link, std::size_t done, const Weight *indices, Weight weight) {
  if (done == link.axes.size())
    return add_terms(link.terms, weight);
  const int axis = link.axes[done];
  const Axis &along = system.axis(axis);
  const Index count = along.count(std::ranges::find(link.dims, axis, &OperatorDim::axis)->points);
  const auto index_at = [&](Index at) {
    constexpr double huge = 0x1p62;
    return std::clamp<Index>(
        along.wrap(static_cast<Index>(std::clamp(indices[done][at], -huge, huge))), 0, count - 1);
  };
  const Index before = point[axis], lanes = tile.lanes;
  const Weight part = take_weight();
  Index next = count;
  for_each_number([&](Index at) { next = std::min(next, index_at(at)); });
  while (next < count) {
    const Index present = point[axis] = std::exchange(next, count);
    for_each_number([&](Index at) {
      const Index index = index_at(at);
      part[at] = index == present ? weight[at] : 0;
      part[at + lanes] = index == present ? weight[at + lanes] : 0;
      next = index > present ? std::min(next, index) : next;
    });
    add_pick(link, done + 1, indices, part);
  }
  point[axis] = before;
  unused = part;
}

void Assembler::add_filter(const Link &link, Weight weight) {
  const Array &multiplier = *coefficients.inputs[link.inputs[0]];
  const Lines lines = lines_of(multiplier);
  const Index count = line().size(), lanes = tile.lanes;
  const auto values_at = [&](Index lane, int sign) {
    std::byte *start = lines.start + lines.offsets[lane];
    for (std::size_t i = 0; i < link.axes.size(); ++i) {
      const Index index = sign * mode(link.axes[i], lane) - system.axis(link.modes[i]).mode(0);
      start += system.axis(link.axes[i]).wrap(index) * stride_along(multiplier, link.modes[i]);
    }
    return Row{start + line().begin * lines.stride, lines.stride};
  };
  const auto value = [&](const Row &row, Index i) {
    return multiplier.element == Element::complex ? row.at<Complex>(i)
                                                  : Complex{row.at<double>(i), 0};
  };
  for (Index lane = 0; lane < tile.all_lanes(); ++lane) {
    const Row plain = values_at(lane, 1), mirror = values_at(lane, -1);
    double *first = weight + 2 * (lane / lanes) * lanes * count + lane % lanes;
    for (Index i = 0; i < count; ++i) {
      Complex factor = value(plain, i);
      if (link.element == Element::real)
        factor = {(factor.re + value(mirror, i).re) / 2, (factor.im - value(mirror, i).im) / 2};
      multiply(first + 2 * lanes * i, lanes, factor.re, factor.im);
    }
  }
  add_terms(link.terms, weight);
}

/// What is no more than the rounding of its sum becomes zero. So symmetric stencils give real
/// matrices, and a mode that the operator annihilates is seen to be singular.
bool Assembler::round_off(double *band) const {
  constexpr double rounding = 2 * std::numeric_limits<double>::epsilon();
  const Index lanes = tile.lanes, width = sizes_form.width();
  bool is_real = true;
  for (Index row = 0; row < tile.groups * form.rows; ++row)
    for (Index column = 0; column < width; ++column) {
      const Index cell = row * width + column;
      double *entry =
          band + (row * form.width() + form.below() - form.lower + column) * form.cell.size();
      for (Index lane = 0; lane < lanes; ++lane) {
        const auto part = [&](int number) {
          const double sum = sums[(2 * cell + number) * lanes + lane];
          return std::abs(sum) < rounding * sizes[cell * lanes + lane] ? 0 : sum;
        };
        entry[lane] = part(0);
        if (form.cell.is_complex)
          entry[lane + lanes] = part(1);
        else if (part(1) != 0)
          is_real &= solved && solved[row * lanes + lane] == 0;
      }
    }
  return is_real;
}

void Assembler::note_solved() {
  const Index lanes = tile.lanes, block = arrangement.block_size;
  double one = 1;
  Lines lines = {reinterpret_cast<std::byte *>(&one), Element::real, 0, offsets.data()};
  if (const Array *rows = coefficients.solved[reader]) {
    lines = lines_of(*rows);
  } else {
    std::ranges::fill(offsets, 0);
    located = nullptr;
  }
  for (const Stretch &stretch : arrangement.members[reader].stretches)
    gather(tile,
           {solved + (stretch.block * block + slot) * lanes, false, stretch.step * block * lanes,
            form.rows * lanes},
           from(lines, stretch.first), stretch.count);
}

/// Gives the rows and the columns that stand for no solved point those of the identity.
void Assembler::fill_gaps(double *band) const {
  const Index lanes = tile.lanes, size = form.cell.size();
  for (Index row = 0; row < tile.groups * form.rows; ++row) {
    const Index own = row % form.rows;
    double *diagonal = band + (row * form.width() + form.below()) * size;
    for (Index c = -std::min(form.lower, own); c <= std::min(form.upper, form.rows - 1 - own); ++c)
      for (Index lane = 0; lane < lanes; ++lane)
        if (solved[row * lanes + lane] == 0 || solved[(row + c) * lanes + lane] == 0) {
          diagonal[c * size + size - lanes + lane] = 0;
          diagonal[c * size + lane] = c == 0 ? 1 : 0;
        }
  }
}

} // namespace fusion::solve::banded
