#include "solve/chains/matrices.h"

#include "run/run.h"
#include "solve/chains/dense.h"

#include <numeric>

namespace fusion::solve::chains {
namespace {

/// A team adds up about so many entries at a time.
constexpr Index round_entries = 1 << 18;
constexpr Index rows_at_once = 64, fewest_threaded_entries = 1 << 14;

template <class T>
std::span<std::byte> bytes_at(T *start, Index count) {
  return std::as_writable_bytes(std::span(start, count));
}

/// A builder has room for all of its last matrix.
Index stored_entries(const Schedule &schedule, int seat) {
  const Interval held = schedule.held(seat), built = schedule.built(seat);
  return schedule.entries_before(built.empty() ? held.end : schedule.rows_of(built).end) -
         schedule.entries_before(held.begin);
}

Index most_in_round(const Schedule &schedule, int seat) {
  Index all = 0, slab = 0;
  for (Index place = schedule.chains_of(seat).begin; place < schedule.chains_of(seat).end;
       ++place) {
    const Index rows = schedule.rows_of(place).size();
    all += rows * (rows + 1);
    slab = std::max(slab, rows * Slab::most_columns);
  }
  return std::min(all, round_entries + slab);
}

} // namespace

Matrices::Matrices(const Schedule &schedule)
    : schedule(schedule), ranks(schedule.domain.communicator(), 0),
      team(ranks, schedule.seat_of[ranks.rank()] / schedule.team_size),
      seat(schedule.seat_of[ranks.rank()]), held(schedule.held(seat)),
      needed(schedule.rows_of(schedule.chains_with(held))),
      collected(schedule.rows_of(schedule.collected(seat))),
      buffer(schedule.chains.form.system.run.memory),
      round_buffer(schedule.chains.form.system.run.memory),
      store(reinterpret_cast<Number *>(buffer.reals(2 * stored_entries(schedule, seat)))),
      legs(schedule.legs()), sums(collected.size()), givens(needed.size()), results(held.size()),
      scales(needed.size()) {
  std::erase_if(legs, [&](const Leg &leg) { return leg.collector != seat && leg.holder != seat; });
  for (int member = 0; member < team.size(); ++member)
    shares.push_back(2 * schedule.rows_of(schedule.collected(seat - team.rank() + member)).size());
  for (std::vector<double> &form : forms)
    form.resize(2 * needed.size());
}

Index Matrices::forecast_bytes(const Schedule &schedule, int seat) {
  return (stored_entries(schedule, seat) + 2 * most_in_round(schedule, seat)) *
         Index{sizeof(Number)};
}

Number *Matrices::row_at(Index row) const {
  return store + (schedule.entries_before(row) - schedule.entries_before(held.begin));
}

std::span<Number> Matrices::entries() const { return {store, row_at(held.end)}; }

std::vector<Slab> Matrices::slabs_of(Index place) const {
  const Index rows = schedule.rows_of(place).size();
  std::vector<Slab> slabs;
  for (Index column = 0; column < rows; column += Slab::most_columns)
    slabs.push_back({place, {column, std::min(column + Slab::most_columns, rows)}});
  slabs.push_back({place, {rows, rows + 1}});
  return slabs;
}

Index Matrices::size_of(const Slab &slab) const {
  return slab.columns.size() * schedule.rows_of(slab.place).size();
}

std::span<Number> Matrices::home_of(const Slab &slab) {
  const Interval rows = schedule.rows_of(slab.place);
  return {slab.columns.begin < rows.size() ? row_at(rows.begin + slab.columns.begin)
                                           : &scales[rows.begin - needed.begin],
          static_cast<std::size_t>(size_of(slab))};
}

int Matrices::builder_of(Index place) const {
  return schedule.holder_of(schedule.rows_of(place).begin);
}

void Matrices::run_round(Population &population, std::span<const Slab> slabs) {
  std::vector<Index> starts = {0}, counts(team.size());
  for (const Slab &slab : slabs) {
    starts.push_back(starts.back() + size_of(slab));
    counts[schedule.collector_of(slab.place) % team.size()] += 2 * size_of(slab);
  }
  const Index room = 2 * most_in_round(schedule, seat);
  double *parts = round_buffer.reals(2 * room), *totals = parts + room;
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < slabs.size(); ++i)
    population.respond(slabs[i], reinterpret_cast<Number *>(parts) + starts[i]);
  team.sum_and_deal(parts, counts, totals);

  auto *next = reinterpret_cast<Number *>(totals);
  std::vector<MPI_Request> sends;
  for (const Slab &slab : slabs) {
    if (schedule.collector_of(slab.place) != seat)
      continue;
    if (const int builder = builder_of(slab.place); builder == seat)
      std::copy_n(next, size_of(slab), home_of(slab).begin());
    else
      ranks.send(bytes_at(next, size_of(slab)), schedule.rank_at[builder], 0, sends);
    next += size_of(slab);
  }
  Communicator::wait(sends);
}

Finding Matrices::build(Population &population) {
  load_lapack(ranks);
  // All receives come first, since teams go through their rounds at their own pace.
  const Interval built = schedule.built(seat), own = schedule.chains_of(seat);
  for (Index place = built.begin; place < built.end; ++place)
    if (const int collector = schedule.collector_of(place); collector != seat)
      for (const Slab &slab : slabs_of(place))
        ranks.receive(std::as_writable_bytes(home_of(slab)), schedule.rank_at[collector], 0,
                      requests);
  std::vector<Slab> round;
  Index entries = 0;
  for (Index place = own.begin; place < own.end; ++place)
    for (const Slab &slab : slabs_of(place)) {
      round.push_back(slab);
      entries += size_of(slab);
      if (entries < round_entries)
        continue;
      run_round(population, std::exchange(round, {}));
      entries = 0;
      Communicator::advance(requests);
    }
  run_round(population, round);
  Communicator::wait(requests);
  return invert_all();
}

Finding Matrices::invert_all() const {
  const Interval built = schedule.built(seat);
  std::vector<Index> places(built.size());
  std::iota(places.begin(), places.end(), built.begin);
  std::ranges::sort(places, {}, [&](Index place) { return -schedule.rows_of(place).size(); });
  Finding worst;
#pragma omp parallel for schedule(dynamic)
  for (const Index place : places) {
    const Interval rows = schedule.rows_of(place);
    const banded::Verdict verdict =
        invert(rows.size(), row_at(rows.begin), &scales[rows.begin - needed.begin]);
#pragma omp critical
    worst.include({verdict, schedule.order[place]});
  }
  return worst;
}

void Matrices::spread() {
  const auto bytes_of_rows = [&](Interval rows) {
    return std::as_writable_bytes(std::span(row_at(rows.begin), row_at(rows.end)));
  };
  if (const Index first = schedule.chains_with(held).begin;
      !held.empty() && builder_of(first) != seat)
    ranks.receive(bytes_of_rows(intersect(held, schedule.rows_of(first))),
                  schedule.rank_at[builder_of(first)], 0, requests);
  for (Index row = held.end; row < needed.end && !schedule.built(seat).empty();) {
    const int holder = schedule.holder_of(row);
    const Interval rows = intersect(schedule.held(holder), needed);
    ranks.send(bytes_of_rows(rows), schedule.rank_at[holder], 0, requests);
    row = rows.end;
  }
  Communicator::wait(requests);
}

void Matrices::multiply() {
  for (std::size_t i = 0; i < givens.size(); ++i) {
    forms[0][2 * i] = forms[1][2 * i + 1] = givens[i].real();
    forms[0][2 * i + 1] = -(forms[1][2 * i] = givens[i].imag());
  }
#pragma omp parallel for schedule(dynamic) if (std::ssize(entries()) >= fewest_threaded_entries)
  for (Index first = held.begin; first < held.end; first += rows_at_once) {
    const Interval some = intersect(held, {first, first + rows_at_once}),
                   places = schedule.chains_with(some);
    for (Index place = places.begin; place < places.end; ++place) {
      const Interval all = schedule.rows_of(place), rows = intersect(all, some);
      const Index start = 2 * (all.begin - needed.begin);
      multiply_rows(row_at(rows.begin), rows.size(), all.size(),
                    {&forms[0][start], &forms[1][start]}, &results[rows.begin - held.begin]);
    }
  }
}

void Matrices::apply(Number *field) {
  const auto part = [](std::vector<Number> &values, Interval all, Interval rows) {
    return bytes_at(values.data() + (rows.empty() ? 0 : rows.begin - all.begin), rows.size());
  };
  team.sum_and_deal(reinterpret_cast<double *>(field), shares,
                    reinterpret_cast<double *>(sums.data()));
  for (const Leg &leg : legs)
    if (leg.collector == seat)
      ranks.send(part(sums, collected, leg.needed), schedule.rank_at[leg.holder], 0, requests);
    else
      ranks.receive(part(givens, needed, leg.needed), schedule.rank_at[leg.collector], 0, requests);
  const Interval kept = intersect(collected, needed), own = intersect(collected, held);
  std::ranges::copy(part(sums, collected, kept), part(givens, needed, kept).begin());
  Communicator::wait(requests);

  multiply();
  for (const Leg &leg : legs)
    if (leg.collector == seat)
      ranks.receive(part(sums, collected, leg.held), schedule.rank_at[leg.holder], 1, requests);
    else
      ranks.send(part(results, held, leg.held), schedule.rank_at[leg.collector], 1, requests);
  std::ranges::copy(part(results, held, own), part(sums, collected, own).begin());
  Communicator::wait(requests);
  team.gather_everywhere(reinterpret_cast<double *>(sums.data()), shares,
                         reinterpret_cast<double *>(field));
}

} // namespace fusion::solve::chains
