#include "solve/chains/schedule.h"

#include "run/run.h"

#include <bit>
#include <numeric>
#include <queue>
#include <ranges>

namespace fusion::solve::chains {
namespace {

/// A matrix is not cut to fill the last so much of a seat.
constexpr double least_room = 0.02;
/// What one message costs. The unit is the sweeps of a point, which take about as long as sending
/// it there and back.
constexpr double latency = 100;

Index last_not_above(const std::vector<Index> &starts, Index value) {
  return std::ranges::upper_bound(starts, value) - starts.begin() - 1;
}

Index first_not_below(const std::vector<Index> &starts, Index value) {
  return std::ranges::lower_bound(starts, value) - starts.begin();
}

} // namespace

Schedule::Schedule(const Chains &chains, Domain &domain, Integrals integrals)
    : chains(chains), domain(domain), integrals(integrals) {
  seat_ranks();
  deal_chains();
  share_rows();
}

Schedule Schedule::choose(const Chains &chains, Domain &domain) {
  const System &system = chains.form.system;
  // One rank adds up each integral, so its order does not depend on the split.
  const Integrals asked =
      system.is_reproducible() && !chains.form.kept.empty() && chains.form.velocity.rank > 0
          ? Integrals::local
          : system.run.options.integrals;
  if (asked != Integrals::automatic)
    return {chains, domain, asked};
  Schedule reduced(chains, domain, Integrals::reduce), local(chains, domain, Integrals::local);
  return local.cost() < reduced.cost() ? std::move(local) : std::move(reduced);
}

std::span<const int> Schedule::velocity_axes() const {
  const Batch &velocity = chains.form.velocity;
  return std::span(velocity.axes).first(integrals == Integrals::local ? 0 : velocity.rank);
}

std::span<const int> Schedule::mode_axes() const {
  const Form &form = chains.form;
  return std::span(form.cells.axes)
      .first(integrals == Integrals::local ? 0 : form.cells.rank - (form.twist != no_input));
}

Cut Schedule::cut_of(std::span<const int> axes, int rank) const {
  Cut all;
  for (const int axis : axes) {
    const Cut cut = domain.grid(chains.form.layout()).along(axis, rank);
    // A mosaic counts once.
    if (!cut.tile || !all.tile)
      all = {all.parts * cut.parts, all.part * cut.parts + cut.part, 0,
             cut.tile ? cut.tile : all.tile};
  }
  return all;
}

Batch Schedule::velocity_of(int rank) const {
  Batch own = chains.form.velocity;
  for (int dim = 0; dim < std::ssize(velocity_axes()); ++dim) {
    const Cut cut = domain.grid(chains.form.layout()).along(own.axes[dim], rank);
    own.box[dim] = intersect(own.box[dim], domain.slots(own.axes[dim], cut));
  }
  if (slices > 1)
    own.box[sliced_dim] = portion_of(own.box[sliced_dim], slices, place_in_crew[rank] % slices);
  return own;
}

/// Where the layout cuts chains apart, ranks cut velocity instead if they can, since whole chains
/// differ much in length.
void Schedule::seat_ranks() {
  const int ranks = domain.communicator().size();
  const int velocity_parts = cut_of(velocity_axes(), 0).parts;
  crew = ranks / velocity_parts / cut_of(mode_axes(), 0).parts;
  moves = crew > 1;
  const Batch largest = velocity_of(0);
  for (int dim = 0; dim < std::ssize(velocity_axes()); ++dim)
    for (int parts = slices + 1; parts <= std::min<Index>(crew, largest.box[dim].size()); ++parts)
      if (crew % parts == 0 && largest.count() >= Index{parts} * lines::group_lanes) {
        slices = parts;
        sliced_dim = dim;
      }
  team_size = velocity_parts * slices;
  std::vector<int> in_crew(ranks / crew), in_team(ranks / team_size);
  rank_at.resize(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const int modes = cut_of(mode_axes(), rank).part;
    const int place = in_crew[modes * velocity_parts + cut_of(velocity_axes(), rank).part]++;
    const int team = (modes * crew + place) / slices;
    place_in_crew.push_back(place);
    rank_at[seat_of.emplace_back(team * team_size + in_team[team]++)] = rank;
  }
}

/// Of the teams that have its modes, each chain goes to the idlest, the longest first.
void Schedule::deal_chains() {
  using Load = std::pair<Index, int>;
  const int teams = seats() / team_size, rivals = crew / slices;
  std::vector<std::priority_queue<Load, std::vector<Load>, std::greater<>>> loads(teams / rivals);
  for (int team = 0; team < teams; ++team)
    loads[team / rivals].emplace(0, team);
  order.resize(chains.all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index n) { return std::pair(-chains.all[n].figure->cells, n); });
  std::vector<int> team_of(order.size());
  team_starts.assign(teams + 1, 0);
  for (const Index number : order) {
    const std::array<Index, max_rank> indices = chains.indices_of(chains.all[number].first);
    int modes = 0;
    for (std::size_t dim = 0; dim < mode_axes().size(); ++dim) {
      const int axis = mode_axes()[dim], parts = cut_of({&axis, 1}, 0).parts;
      modes = modes * parts + domain.axes[axis].owner(parts, indices[dim]);
    }
    const auto [load, team] = loads[modes].top();
    loads[modes].pop();
    loads[modes].emplace(load + chains.all[number].figure->cells, team);
    ++team_starts[(team_of[number] = team) + 1];
  }
  std::partial_sum(team_starts.begin(), team_starts.end(), team_starts.begin());
  std::ranges::sort(order, {}, [&](Index n) { return std::pair(team_of[n], n); });
  first_rows = first_entries = {0};
  for (const Index number : order) {
    const Index rows = chains.rows_of(chains.all[number]);
    first_rows.push_back(first_rows.back() + rows);
    first_entries.push_back(first_entries.back() + rows * rows);
  }
}

bool Schedule::cut_rows(Index most_entries) {
  held_starts.assign(1, 0);
  Index place = 0, row = 0;
  for (int seat = 0; seat < seats(); ++seat) {
    for (Index room = most_entries; row < first_rows.back();) {
      const Interval rows = rows_of(place);
      const Index taken = std::min(rows.end - row, room / rows.size());
      const bool ends = row + taken == rows.end;
      if (ends || static_cast<double>(room) >= least_room * static_cast<double>(most_entries))
        row += taken;
      if (!ends)
        break;
      room -= taken * rows.size();
      ++place;
    }
    held_starts.push_back(row);
  }
  return row == first_rows.back();
}

void Schedule::share_rows() {
  const auto limits = std::views::iota(Index{0}, first_entries.back() + 1);
  cut_rows(*std::ranges::partition_point(limits, [&](Index most) { return !cut_rows(most); }));
  // The member that is nearest to the builder collects.
  for (int seat = 0; seat < seats(); ++seat) {
    const Interval own = chains_of(seat);
    collected_starts.push_back(
        seat % team_size == 0 ? own.begin : std::clamp(built(seat).begin, own.begin, own.end));
  }
  collected_starts.push_back(std::ssize(order));
}

Interval Schedule::chains_with(Interval rows) const {
  return rows.empty() ? Interval{0, 0}
                      : Interval{last_not_above(first_rows, rows.begin),
                                 first_not_below(first_rows, rows.end)};
}

Index Schedule::entries_before(Index row) const {
  const Index place = last_not_above(first_rows, row);
  return first_entries[place] +
         (row > first_rows[place] ? (row - first_rows[place]) * rows_of(place).size() : 0);
}

Interval Schedule::built(int seat) const {
  return {first_not_below(first_rows, held(seat).begin),
          first_not_below(first_rows, held(seat).end)};
}

int Schedule::holder_of(Index row) const {
  return static_cast<int>(last_not_above(held_starts, row));
}

int Schedule::collector_of(Index place) const {
  return static_cast<int>(last_not_above(collected_starts, place));
}

std::vector<Leg> Schedule::legs() const {
  std::vector<Leg> legs;
  for (int collector = 0; collector < seats(); ++collector) {
    const Interval rows = rows_of(collected(collector));
    for (Index row = rows.begin; row < rows.end;) {
      const int holder = holder_of(row);
      const Interval own = intersect(held(holder), rows);
      if (holder != collector)
        legs.push_back({collector, holder, rows_of(chains_with(own)), own});
      row = own.end;
    }
  }
  return legs;
}

Circle Schedule::circle_of(int unknown, int rank) const {
  const Form &form = chains.form;
  const int part = cut_of(velocity_axes(), rank).part;
  Array model = form.model_of(domain, unknown, rank);
  Circle circle;
  for (int other = 0; other < seats(); ++other) {
    if (cut_of(velocity_axes(), other).part != part)
      continue;
    circle.ranks.push_back(other);
    domain.deal(model, other);
    circle.homes.push_back({model.owned});
    Box box = domain.whole(model);
    const Batch velocity = velocity_of(other);
    for (int dim = 0; dim < velocity.rank && !form.is_kept(unknown); ++dim)
      box[dim_along(model, velocity.axes[dim])] = velocity.box[dim];
    std::vector<Box> &boxes = circle.jobs.emplace_back();
    const Interval places = chains_of(seat_of[other]);
    for (Index place = places.begin; place < places.end; ++place)
      for (Index cell = 0; cell < chain(place).figure->cells; ++cell) {
        const std::array<Index, max_rank> indices = chains.indices_of(chain(place).cell(cell));
        for (int dim = 0; dim < form.cells.rank; ++dim)
          box[dim_along(model, form.cells.axes[dim])] = {indices[dim], indices[dim] + 1};
        boxes.push_back(box);
      }
  }
  return circle;
}

Traffic Schedule::traffic() const {
  const Communicator &ranks = domain.communicator();
  Traffic total;
  const auto add = [&](Traffic each, Index times = 1) {
    total = {total.bytes + times * each.bytes, total.messages + times * each.messages};
  };
  const auto send = [&](Interval rows) {
    add(ranks.message_of(rows.size() * Index{sizeof(Number)}));
  };
  for (int seat = 0; seat < seats() && team_size > 1; ++seat) {
    send(rows_of(chains_of(seat)));
    send(rows_of(collected(seat)));
  }
  for (const Leg &leg : legs()) {
    send(leg.needed);
    send(leg.held);
  }
  // Circles whose first ranks have boxes of one shape send the same.
  std::map<std::vector<Index>, std::pair<int, Index>> kinds;
  for (int rank = 0; rank < seats() && moves; ++rank)
    if (place_in_crew[rank] == 0 && cut_of(mode_axes(), rank).part == 0) {
      const Array model = chains.form.model_of(
          domain, chains.form.eliminated.empty() ? 0 : chains.form.eliminated[0], rank);
      std::vector<Index> shape;
      for (const int axis : velocity_axes())
        shape.push_back(model.owned[dim_along(model, axis)].size());
      ++kinds.try_emplace(shape, rank, 0).first->second.second;
    }
  for (const auto &[rank, count] : kinds | std::views::values)
    for (int unknown = 0; unknown < std::ssize(chains.form.system.unknowns); ++unknown) {
      const Circle circle = circle_of(unknown, rank);
      const int dims = chains.form.system.unknowns[unknown].rank();
      add(traffic_of(dims, Element::complex, circle.homes, circle.jobs, ranks.piece_bytes()),
          count);
      add(traffic_of(dims, Element::complex, circle.jobs, circle.homes, ranks.piece_bytes()),
          count);
    }
  return total;
}

Index Schedule::points_in_team(int seat) const {
  Index points = 0;
  for (Index place = chains_of(seat).begin; place < chains_of(seat).end; ++place)
    points += chain(place).figure->points;
  return points;
}

double Schedule::heaviest_rows() const {
  Index most = 0;
  for (int seat = 0; seat < seats(); ++seat)
    most = std::max(most, entries_before(held(seat).end) - entries_before(held(seat).begin));
  return most == 0
             ? 1
             : static_cast<double>(most) * seats() / static_cast<double>(first_entries.back());
}

double Schedule::heaviest_sweep() const {
  const Form &form = chains.form;
  Index most = 0;
  for (int first = 0; first < seats(); first += team_size) {
    const Index points = points_in_team(first);
    for (int seat = first; seat < first + team_size; ++seat)
      most = std::max(most, points * velocity_of(rank_at[seat]).count());
  }
  return static_cast<double>(most) * seats() /
         static_cast<double>(form.cells.count() * form.line_points * form.velocity.count());
}

/// That of the slowest rank, but for the matrices, which cost the same either way.
double Schedule::cost() const {
  const Form &form = chains.form;
  const double swept =
      heaviest_sweep() / seats() *
      static_cast<double>(form.cells.count() * form.line_points * form.velocity.count());
  Index rows = 0;
  for (int seat = 0; seat < seats() && team_size > 1; seat += team_size)
    rows = std::max(rows, rows_of(chains_of(seat)).size());
  const int partners =
      std::min(crew - 1, cut_of({form.velocity.axes, std::size_t(form.velocity.rank)}, 0).parts);
  const int rounds =
      rows > 0 ? static_cast<int>(std::bit_width(static_cast<unsigned>(team_size))) : 0;
  return swept * (moves ? 2 : 1) + static_cast<double>(rows) + 2 * latency * (partners + rounds);
}

} // namespace fusion::solve::chains
