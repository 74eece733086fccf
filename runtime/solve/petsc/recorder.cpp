#include "solve/petsc/recorder.h"

#include "solve/points.h"

#include <unordered_map>

namespace fusion::solve::petsc {
namespace {

/// A sum of no more points than these is written out in every row that reads it.
constexpr Index most_written_summands = 4;

bool has_axis(std::span<const OperatorDim> dims, int axis) {
  return std::ranges::count(dims, axis, &OperatorDim::axis) > 0;
}

/// Whether several points of a reader have the same value of a sum.
bool is_shared(const Link &sum, std::span<const OperatorDim> reader) {
  return std::ranges::any_of(reader, [&](const OperatorDim &dim) {
    return !has_axis(sum.dims, dim.axis) || std::ranges::count(sum.axes, dim.axis) > 0;
  });
}

/// A weight on the slots of one point.
struct Read {
  int slot, width;
  Number weight;
};

/// Adds the row for the real part of a sum, and that for its imaginary part if `width` is 2.
void append(SparseRows &rows, std::span<const Read> reads, int width) {
  const auto add = [&](int column, double weight) {
    if (weight == 0)
      return;
    rows.columns.push_back(column);
    rows.weights.push_back(weight);
  };
  for (int part = 0; part < width; ++part) {
    for (const auto &[slot, read_width, weight] : reads) {
      add(slot, part == 0 ? weight.real() : weight.imag());
      if (read_width == 2)
        add(slot + 1, part == 0 ? -weight.imag() : weight.real());
    }
    rows.starts.push_back(as_index(rows.columns.size()));
  }
}

class Recorder {
public:
  Recorder(const System &system, const Entries &entries, const Numbering &numbering, RealForm &form)
      : system(system), entries(entries), numbering(numbering), form(form),
        known(system.unknowns.size() + system.links.size()), scratch(known.size()) {}

  void record_rows() {
    std::vector<Read> reads;
    numbering.for_each_point([&](const Place &place, int) {
      reads.clear();
      gather(place, reads);
      append(form.own_rows, reads, width(place.unknown));
    });
  }

private:
  /// The points of a link that go into one of its values, or into one line of them.
  struct Span {
    int rank;
    Box whole, box;
  };

  const Link *link_at(int source) const {
    const auto unknowns = std::ssize(system.unknowns);
    return source < unknowns ? nullptr : &system.links[source - unknowns];
  }

  int width(int source) const {
    const Link *link = link_at(source);
    return width_of(link ? link->element : system.unknowns[source].element);
  }

  /// Adds what a row, or a link's operand, reads at one point.
  void gather(const Place &place, std::vector<Read> &reads) {
    // A source never reads itself through a link, so the recursion leaves this list alone.
    std::vector<Entry> &row = scratch[place.unknown];
    entries.row(place, row);
    for (const auto &[column, weight] : row)
      if (const int slot = link_at(column.unknown) ? link_slot(column) : point_slot(column);
          slot != no_row)
        reads.push_back({slot, width(column.unknown), weight});
  }

  int next_slot() const { return as_index(numbering.rows() + form.slots.size()); }

  int add_slots(Slot::Kind kind, int parts, std::size_t number) {
    const int first = next_slot();
    for (int part = 0; part < parts; ++part)
      form.slots.push_back({kind, part, static_cast<int>(number)});
    return first;
  }

  int point_slot(const Place &place) {
    const int owner = numbering.owner(place);
    if (owner == system.ranks().rank())
      return numbering.row_of(place);
    const Index key = numbering.key_of(place);
    const auto [found, is_new] = known[place.unknown].try_emplace(key, next_slot());
    if (is_new) {
      add_slots(Slot::ghost, width(place.unknown), form.ghosts.size());
      form.ghosts.push_back({key, owner, found->second});
    }
    return found->second;
  }

  Span span_of(const Link &link, const Place &place) const {
    Span span = {static_cast<int>(link.dims.size()), {}, {}};
    for (int dim = 0; dim < span.rank; ++dim) {
      const OperatorDim &along = link.dims[dim];
      const bool acts = std::ranges::count(link.axes, along.axis) > 0;
      span.whole[dim] = {0, system.axis(along.axis).count(along.points)};
      span.box[dim] = acts ? span.whole[dim] : Interval{place.index[dim], place.index[dim] + 1};
    }
    return span;
  }

  int link_slot(const Place &place) {
    const Link &link = *link_at(place.unknown);
    const Span span = span_of(link, place);
    Index corner[max_rank];
    point_at(span.rank, span.box, 0, corner);
    const auto [found, is_new] =
        known[place.unknown].try_emplace(position_in(span.rank, span.whole, corner));
    if (link.kind == LinkKind::sum)
      return is_new ? found->second = add_sum(place.unknown, span) : found->second;
    if (is_new)
      found->second = add_filter(place.unknown, span);
    return found->second + width(place.unknown) * position_in(span.rank, span.box, place.index);
  }

  int add_link_rows(Slot::Kind kind, std::span<const Read> reads, int parts) {
    const int first = add_slots(kind, parts, form.link_rows.size());
    append(form.link_rows, reads, parts);
    for (int part = 0; part < parts; ++part)
      form.link_slots.push_back(first + part);
    return first;
  }

  int add_sum(int source, const Span &span) {
    std::vector<Read> reads;
    Place inner = {source, {}};
    for_each_point(span.rank, span.box, inner.index, [&] { gather(inner, reads); });
    return add_link_rows(Slot::sum, reads, width(source));
  }

  int add_filter(int source, const Span &span) {
    std::vector<int> sizes;
    for (int dim = 0; dim < span.rank; ++dim)
      if (span.box[dim].size() > 1 || dim == 0)
        sizes.push_back(static_cast<int>(span.box[dim].size()));
    Convolver &convolver = form.convolvers.try_emplace(source, sizes).first->second;

    // The operands' slots must be together, so whatever they read gets its own first.
    std::vector<std::vector<Read>> operands;
    std::vector<Number> kernel;
    Place inner = {source, {}};
    for_each_point(span.rank, span.box, inner.index, [&] {
      gather(inner, operands.emplace_back());
      kernel.push_back(entries.response(inner));
    });
    const int parts = width(source), first_operand = next_slot();
    for (const std::vector<Read> &reads : operands)
      add_link_rows(Slot::operand, reads, parts);
    const int first_result = next_slot();
    for (int point = 0; point < convolver.points(); ++point)
      add_slots(Slot::filtered, parts, form.filters.size());
    form.filters.push_back({&convolver, parts, first_operand, first_result, form.link_rows.size(),
                            kernel, convolver.spectrum_of(kernel)});
    return first_result;
  }

  const System &system;
  const Entries &entries;
  const Numbering &numbering;
  RealForm &form;
  /// For each source, the first slot of each point, or of each span, that has one.
  std::vector<std::unordered_map<Index, int>> known;
  std::vector<std::vector<Entry>> scratch;
};

} // namespace

std::vector<bool> links_with_slots(const System &system) {
  std::vector<bool> result(system.links.size());
  const auto examine = [&](const auto &reader, bool is_link) {
    for (const Term &term : reader.terms) {
      const Link *link = system.link_of(term);
      if (!link || link->kind == LinkKind::pick)
        continue;
      Index points = 1;
      for (const int axis : link->axes)
        points *= system.axis(axis).size();
      if (link->kind == LinkKind::filter ||
          (points > most_written_summands && (is_link || is_shared(*link, reader.dims))))
        result[link - system.links.data()] = true;
    }
  };
  for (const Unknown &unknown : system.unknowns)
    examine(unknown, false);
  for (const Link &link : system.links)
    examine(link, true);
  return result;
}

void record(const System &system, const Entries &entries, const Numbering &numbering,
            RealForm &form) {
  Recorder(system, entries, numbering, form).record_rows();
}

} // namespace fusion::solve::petsc
