#include "solve/multigrid/sweep.h"

#include "comm/packing.h"
#include "solve/multigrid/kernels.h"

#include <exception>

namespace fusion::solve::multigrid {
namespace {

constexpr Index fewest_threaded_points = 1 << 14;
/// A smaller mesh is in the cache already, and a larger slice would not stay there.
constexpr Index fewest_scouted_points = 1 << 15, most_scouted_slice = 1 << 13;

bool repays_threads(Interval items, Index points_in_each) {
  return items.size() > 1 && items.size() * points_in_each >= fewest_threaded_points &&
         !omp_in_parallel() && omp_get_max_threads() > 1;
}

Interval own_piece(Interval items) {
  const Interval piece = portion(items.size(), omp_get_num_threads(), omp_get_thread_num());
  return {items.begin + piece.begin, items.begin + piece.end};
}

/// The part of a piece on which a stage needs nothing that this sweep writes outside the piece.
Interval core_of(Interval piece, Index stage) {
  const Index begin = std::min(piece.begin + stage, piece.end);
  return {begin, std::max(piece.end - stage, begin)};
}

/// Has the kernels of one front fetch what the next will need.
class Scout {
public:
  Scout(std::span<const Stage *const> stages, const Mesh &mesh) {
    if (mesh.n[1] * mesh.n[2] > most_scouted_slice || mesh.points() < fewest_scouted_points)
      return;
    for (Index lag = 0; lag < std::ssize(stages); ++lag)
      for (const Stream &stream : stages[lag]->streams)
        if (stream.table && std::none_of(leads, leads + count, [&](const Lead &lead) {
              return lead.stream.table == stream.table;
            }))
          leads[count++] = {stream, lag};
  }
  Scout(const Scout &) = delete;
  Scout &operator=(const Scout &) = delete;
  ~Scout() { lookahead() = {}; }

  void look_past(Index front) {
    if (count == 0)
      return;
    spectral::Lookahead::Run *run = runs;
    // The cursor takes the runs from the last.
    for (int number = count - 1; number >= 0; --number) {
      const auto &[stream, lag] = leads[number];
      const Index slice = front + 2 - lag;
      if (stream.is_halved && slice % 2 != 0)
        continue;
      if (const auto news = stream.table->news_of(slice >> stream.is_halved); !news.empty())
        *run++ = {news.data(), news.data() + news.size()};
    }
    lookahead() = {.run = run, .first_run = runs};
  }

private:
  struct Lead {
    Stream stream;
    Index lag;
  };
  static constexpr int most = 16;

  Lead leads[most];
  spectral::Lookahead::Run runs[most];
  int count = 0;
};

void run_core(std::span<const Stage *const> stages, const Mesh &mesh, Interval piece) {
  Scout scout(stages, mesh);
  for (Index front = piece.begin; front < piece.end; ++front) {
    scout.look_past(front);
    for (Index stage = 0; stage < std::ssize(stages) && front - stage >= piece.begin + stage;
         ++stage)
      stages[stage]->run(front - stage);
  }
}

void run_rims(const Stage &stage, Interval piece, Interval core) {
  for (const Interval rim : {Interval{piece.begin, core.begin}, Interval{core.end, piece.end}})
    for (Index slice = rim.begin; slice < rim.end; ++slice)
      stage.run(slice);
}

void run_threaded(std::span<const Stage *const> stages, const Mesh &mesh) {
#pragma omp parallel
  {
    const Interval piece = own_piece(mesh.slab());
    run_core(stages, mesh, piece);
    for (Index number = 0; number < std::ssize(stages); ++number) {
      const Stage &stage = *stages[number];
      run_rims(stage, piece, core_of(piece, number));
#pragma omp barrier
      if (stage.written && stage.written->has_ghosts()) {
#pragma omp master
        stage.written->exchange();
#pragma omp barrier
      }
    }
  }
}

} // namespace

void sweep(const Mesh &mesh, Items<std::span<const Stage>> lists) {
  std::array<const Stage *, 40> room;
  std::size_t count = 0;
  for (const std::span<const Stage> list : lists)
    for (const Stage &stage : list)
      room.at(count++) = &stage;
  const std::span stages(room.data(), count);
  const Interval slab = mesh.slab();
  if (count > 0 && repays_threads(slab, mesh.n[1] * mesh.n[2]))
    return run_threaded(stages, mesh);
  run_core(stages, mesh, slab);
  for (Index number = 0; number < std::ssize(stages); ++number) {
    run_rims(*stages[number], slab, core_of(slab, number));
    if (Table *written = stages[number]->written; written && written->has_ghosts())
      written->exchange();
  }
}

void share(Interval items, Index points_in_each, const std::function<void(Interval)> &action) {
  if (!repays_threads(items, points_in_each))
    return action(items);
  std::exception_ptr thrown;
#pragma omp parallel
  try {
    action(own_piece(items));
  } catch (...) {
#pragma omp critical(multigrid_thrown)
    thrown = std::current_exception();
  }
  if (thrown)
    std::rethrow_exception(thrown);
}

void Tally::start(const Mesh &mesh, int count) {
  team = mesh.team;
  sums = count;
  parts.assign(mesh.n[0] * sums, 0);
}

std::span<const double> Tally::totals() {
  // Only one rank has anything but zero for a slice, so this sum is exact.
  if (team)
    team->combine(parts.data(), std::ssize(parts), Element::real, Combiner::sum);
  for (auto slice = parts.begin() + sums; slice < parts.end(); slice += sums)
    for (int sum = 0; sum < sums; ++sum)
      parts[sum] += slice[sum];
  return std::span(parts).first(sums);
}

std::vector<double> survey(const Mesh &mesh, int sums,
                           const std::function<void(double *, Index, Index, int)> &visit) {
  constexpr Index sampling = 7, fewest_sampled_rows = 200;
  const Index period = mesh.n[0] * mesh.n[1] >= fewest_sampled_rows ? sampling : 1;
  Tally tally;
  tally.start(mesh, sums);
  for_each_slice(mesh, [&](Index i) {
    for_each_half(mesh, [&](Index j, int parity) {
      if ((i + j) % period == period / 2)
        visit(tally[i], i, j, parity);
    });
  });
  const std::span<const double> totals = tally.totals();
  return {totals.begin(), totals.end()};
}

} // namespace fusion::solve::multigrid
