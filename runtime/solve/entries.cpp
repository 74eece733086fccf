#include "solve/entries.h"

#include "solve/link_inputs.h"
#include "solve/points.h"

#include <deque>
#include <utility>

namespace fusion::solve {
namespace {

/// A term, ready to be followed from a point of the unknown or the link that has it.
struct Step {
  const Term *term;
  Values coefficient;
  /// For each dimension of the source, the reader's along the same axis, or -1.
  std::array<int, max_rank> from;
  std::vector<Values> indices; ///< Of a pick.
};

/// An unknown or a link.
struct Source {
  std::span<const OperatorDim> dims;
  const Link *link;
  Box points;             ///< Those of an unknown are inside its walls.
  std::vector<int> fresh; ///< The dimensions along a link's `axes`.
  std::vector<Step> steps;
  /// Of an unknown: the points where each term is one part, with its coefficient as the weight.
  std::optional<Box> plain;
  std::optional<Values> mask, response;
  bool is_ready = false, is_closed = false;

  int rank() const { return static_cast<int>(dims.size()); }
};

int dim_of(std::span<const OperatorDim> dims, int axis) {
  const auto found = std::ranges::find(dims, axis, &OperatorDim::axis);
  return found == dims.end() ? -1 : static_cast<int>(found - dims.begin());
}

} // namespace

struct Entries::State {
  State(const Operator &op, Terms terms);

  void prepare(Source &source);
  std::optional<Box> plain_points(const Source &unknown) const;
  bool precedes(const Place &a, const Place &b) const {
    if (a.unknown != b.unknown)
      return a.unknown < b.unknown;
    const int rank = sources[a.unknown].rank();
    return std::lexicographical_compare(a.index, a.index + rank, b.index, b.index + rank);
  }

  /// Gives `sink` the parts of `factor` times the sum of a source's terms at a point.
  template <class Sink>
  void expand(const Source &reader, const Index *point, Number factor, const Sink &sink) const {
    for (const Step &step : reader.steps) {
      const Number coefficient = step.coefficient[point];
      if (coefficient == 0.0)
        continue;
      const Number weight = factor == 1.0 ? coefficient : factor * coefficient;
      if (sources[step.term->source].is_closed)
        sink(Entry{value_of_link(step, point), weight});
      else if (sources[step.term->source].link)
        read_link(step, point, weight, sink);
      else
        read_unknown(step, point, weight, sink);
    }
  }

  template <class Sink>
  void read_unknown(const Step &step, const Index *point, Number weight, const Sink &sink) const {
    const Source &unknown = sources[step.term->source];
    Entry entry = {{step.term->source, {}}, weight};
    for (int dim = 0; dim < unknown.rank(); ++dim) {
      Index &index = entry.column.index[dim] = point[step.from[dim]] + step.term->offsets[dim];
      if (index >= unknown.points[dim].begin && index < unknown.points[dim].end)
        continue;
      const std::optional<Image> image = system.fold(unknown.dims[dim], index);
      if (!image)
        return;
      index = image->index;
      entry.weight *= image->sign;
    }
    sink(entry);
  }

  template <class Sink>
  void read_link(const Step &step, const Index *point, Number weight, const Sink &sink) const {
    const Source &source = sources[step.term->source];
    Box box;
    for (int dim = 0; dim < source.rank(); ++dim)
      if (const int from = step.from[dim]; from >= 0)
        box[dim] = {point[from], point[from] + 1};
    for (std::size_t i = 0; i < source.fresh.size(); ++i) {
      Interval &range = box[source.fresh[i]] = source.points[source.fresh[i]];
      if (source.link->kind != LinkKind::pick)
        continue;
      const Index given = system.axis(source.link->axes[i]).wrap(step.indices[i].as<Index>(point));
      range.begin = std::clamp<Index>(given, 0, range.end - 1);
      range.end = range.begin + 1;
    }
    Index inner[max_rank];
    for_each_point(source.rank(), box, inner, [&] {
      const Number factor = source.response ? response_at(source, step, point, inner) : 1;
      if (factor != 0.0)
        expand(source, inner, factor == 1.0 ? weight : weight * factor, sink);
    });
  }

  Place value_of_link(const Step &step, const Index *point) const {
    const Source &source = sources[step.term->source];
    Place place = {step.term->source, {}};
    for (int dim = 0; dim < source.rank(); ++dim)
      if (source.response || std::ranges::count(source.fresh, dim) == 0)
        place.index[dim] = point[step.from[dim]];
    return place;
  }

  /// How much a filter's operand at `inner` adds to its result at the reader's `point`.
  static Number response_at(const Source &filter, const Step &step, const Index *point,
                            const Index *inner) {
    Index distance[max_rank];
    std::copy_n(inner, filter.rank(), distance);
    for (const int dim : filter.fresh) {
      distance[dim] = point[step.from[dim]] - inner[dim];
      distance[dim] += distance[dim] < 0 ? filter.points[dim].end : 0;
    }
    return (*filter.response)[distance];
  }

  const System &system;
  const std::span<const Array *const> inputs;
  const Terms terms;
  const LinkInputs link_inputs;
  std::vector<Source> sources;
  std::deque<LocalArray> responses;
  std::vector<Pin> pins; ///< In the order of their places.
};

Entries::State::State(const Operator &op, Terms terms)
    : system(op.system), inputs(op.inputs), terms(terms), link_inputs(op, terms),
      pins(op.pins.begin(), op.pins.end()) {
  for (const Unknown &unknown : system.unknowns) {
    Source &source = sources.emplace_back();
    source.dims = unknown.dims;
    source.link = nullptr;
    source.points = system.inside_walls(unknown);
    if (unknown.mask != no_input)
      source.mask.emplace(*inputs[unknown.mask], unknown.dims);
  }
  for (const Link &link : system.links) {
    Source &source = sources.emplace_back();
    source.dims = link.dims;
    source.link = &link;
    for (int dim = 0; dim < source.rank(); ++dim)
      source.points[dim] = {0, system.axis(link.dims[dim].axis).count(link.dims[dim].points)};
    for (const int axis : link.axes)
      source.fresh.push_back(dim_of(link.dims, axis));
  }
  for (Source &source : std::span(sources).first(system.unknowns.size())) {
    prepare(source);
    source.plain = plain_points(source);
  }
  std::ranges::sort(pins, [&](const Pin &a, const Pin &b) { return precedes(a.place, b.place); });
}

void Entries::State::prepare(Source &reader) {
  if (std::exchange(reader.is_ready, true))
    return;
  const Link *link = reader.link;
  if (link && link->kind == LinkKind::filter) {
    responses.push_back(impulse_response(system, *link, *link_inputs.find(link->inputs[0])));
    reader.response.emplace(responses.back().array, reader.dims);
  }
  for (const Term &term : link ? link->terms : system.unknowns[&reader - sources.data()].terms) {
    if (!counts(system, term, reader.dims, terms))
      continue;
    const Array *coefficient = link ? link_inputs.find(term.coefficient) : inputs[term.coefficient];
    Step step = {&term, {*coefficient, reader.dims}, {}, {}};
    Source &source = sources[term.source];
    for (int dim = 0; dim < source.rank(); ++dim)
      step.from[dim] = dim_of(reader.dims, source.dims[dim].axis);
    if (source.link && source.link->kind == LinkKind::pick)
      for (const int input : source.link->inputs)
        step.indices.emplace_back(*link_inputs.find(input), reader.dims);
    reader.steps.push_back(std::move(step));
    prepare(source);
  }
}

std::optional<Box> Entries::State::plain_points(const Source &unknown) const {
  Box box = unknown.points;
  for (const Step &step : unknown.steps) {
    const Source &source = sources[step.term->source];
    if (source.link)
      return std::nullopt;
    for (int dim = 0; dim < source.rank(); ++dim) {
      const Index offset = step.term->offsets[dim];
      Interval &range = box[step.from[dim]];
      range =
          intersect(range, {source.points[dim].begin - offset, source.points[dim].end - offset});
    }
  }
  return box;
}

Entries::Entries(const Operator &op, Terms terms) : state(std::make_unique<State>(op, terms)) {}

Entries::Entries(const Operator &op, const std::vector<bool> &closed) : Entries(op) {
  for (std::size_t link = 0; link < closed.size(); ++link)
    state->sources[op.system.unknowns.size() + link].is_closed = closed[link];
}

Entries::~Entries() = default;

bool Entries::is_sparse(const System &system) {
  const auto all_count = [&](const auto &reader) {
    return std::ranges::all_of(reader.terms, [&](const Term &term) {
      return counts(system, term, reader.dims, Terms::sparse);
    });
  };
  return std::ranges::all_of(system.unknowns, all_count) &&
         std::ranges::all_of(system.links, all_count);
}

bool Entries::is_solved(const Place &place) const {
  const Source &unknown = state->sources[place.unknown];
  return contains(unknown.rank(), unknown.points, place.index) &&
         (!unknown.mask || unknown.mask->as<bool>(place.index));
}

void Entries::row(const Place &place, std::vector<Entry> &entries) const {
  const auto precedes = [&](const Place &a, const Place &b) { return state->precedes(a, b); };
  entries.clear();
  state->expand(state->sources[place.unknown], place.index, 1,
                [&](const Entry &entry) { entries.push_back(entry); });
  for (const Pin &pin : std::ranges::equal_range(state->pins, place, precedes, &Pin::place))
    entries.push_back({pin.place, pin.weight});
  std::ranges::sort(entries, precedes, &Entry::column);

  std::size_t kept = 0;
  for (const Entry &entry : entries)
    if (kept > 0 && !precedes(entries[kept - 1].column, entry.column))
      entries[kept - 1].weight += entry.weight;
    else
      entries[kept++] = entry;
  entries.resize(kept);
  std::erase_if(entries, [](const Entry &entry) { return entry.weight == 0.0; });
}

void Entries::for_each_part(const Place &place,
                            const std::function<void(const Entry &)> &visit) const {
  state->expand(state->sources[place.unknown], place.index, 1, visit);
}

RowSum Entries::sum_of_parts(const Place &place) const {
  RowSum total = {};
  const auto add = [&](Number weight) {
    total.sum += weight;
    total.size += magnitude(weight);
  };
  const Source &unknown = state->sources[place.unknown];
  if (unknown.plain && contains(unknown.rank(), *unknown.plain, place.index))
    for (const Step &step : unknown.steps)
      add(step.coefficient[place.index]);
  else
    state->expand(unknown, place.index, 1, [&](const Entry &entry) { add(entry.weight); });
  return total;
}

Number Entries::response(const Place &place) const {
  return (*state->sources[place.unknown].response)[place.index];
}

void Entries::for_each_solved(int unknown, const std::function<void(const Place &)> &visit) const {
  const System &system = state->system;
  const Array share = system.share_of(system.unknowns[unknown], system.ranks().rank());
  Place place = {unknown, {}};
  for_each_point(share.rank, share.owned, place.index, [&] {
    if (is_solved(place))
      visit(place);
  });
}

} // namespace fusion::solve
