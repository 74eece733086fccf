#include "slices/slices.h"

#include "core/points.h"
#include "plan/understudy.h"
#include "run/run.h"
#include "slices/cutting.h"
#include "sweep/launch.h"

#include <atomic>

namespace fusion {
namespace slices {

class Runner final : public Slices {
public:
  Runner(Run &run, Text label, int layout, Items<Dim> dims, Site site)
      : state(run), layout(layout), timer(run.timers[run.timers.add(label, "interp", site)]),
        chain{dims, {}, {}}, share(share_on(run.domain, run.ranks().rank())) {}

  void add_step(const StepShape &shape) override {
    Step step = {{}, {}, shape.cost, shape.bytes, false};
    for (const int axis : shape.whole)
      step.whole.set(chain.position_of(axis));
    for (const int axis : shape.indivisible)
      step.indivisible.set(chain.position_of(axis));
    chain.steps.push_back(step);
    if (shape.solver)
      timer.kind = "lines";
    has_partials |= shape.has_partials;
    Domain &domain = state.domain;
    Work &work = works.emplace_back(Work{shape.solver, {}, {}});
    for (const StepDim &dim : shape.dims) {
      const int position = chain.position_of(dim.axis);
      Interval &points = work.domain[static_cast<int>(work.positions.size())];
      points = {share[position].begin - dim.low, share[position].end + dim.high};
      if (dim.clip)
        points = intersect(points, {0, domain.axes[dim.axis].count(dim.points)});
      work.positions.push_back(position);
    }
  }

  void add_slab(Text name, Element element, Items<Dim> dims, Lifetime steps) override {
    Array model{};
    model.name = name;
    model.element = element;
    model.layout = layout;
    model.rank = static_cast<int>(dims.size());
    std::ranges::copy(dims, model.dims);
    chain.slabs.push_back({model, steps});
  }

  void send_after(Redistribution &redistribution) override { outgoing = &redistribution; }

  void run(Items<Launch> launches) override {
    if (!state.understudy || rehearse()) {
      std::byte *room = state.chains.workspace(state.memory);
      const auto run_part = [&](int part) {
        const Stopwatch stopwatch(timer, part == 0 ? Stopwatch::new_call : Stopwatch::same_call);
        for (const Pass &pass : cuttings[part].passes)
          run_pass(cuttings[part], pass, launches.begin(), room);
      };
      if (cuttings.size() > 1)
        return transpose().run_in_parts(state, chain.dims[parts.dim].axis, parts.count, run_part);
      run_part(0);
    }
    if (outgoing)
      outgoing->run();
  }

  /// What it takes on a rank of any domain: of the workspace, and to send a part.
  std::pair<Index, Index> forecast(Domain &domain, int rank) const {
    const Parts own = divide(domain);
    const Index points = volume(chain.rank(), share_on(domain, rank));
    return {bytes_for(cut(domain, rank, own)),
            own.count > 1 ? points / own.count * bytes_of(transpose().source.element) : 0};
  }

  /// Gives the bytes of the workspace that it needs.
  Index plan() {
    slabs.assign(state.threads, std::vector<Array>(chain.slabs.size()));
    parts = divide(state.domain);
    cuttings = cut(state.domain, state.ranks().rank(), parts);
    return bytes_for(cuttings);
  }

private:
  struct Work {
    Solver *solver;
    std::vector<int> positions; ///< Of its dimensions among the chain's.
    Box domain;
  };

  /// How many of a thread's slices have been taken.
  struct alignas(128) Claims {
    std::atomic<Index> count;
  };

  /// How every rank's share is divided, for its transpose to overlap with the work.
  struct Parts {
    int dim = 0, count = 1;
  };

  ArrayRedistribution &transpose() const {
    return static_cast<ArrayRedistribution &>(outgoing->actual());
  }

  static Index bytes_for(const std::vector<Cutting> &cuttings) {
    return std::ranges::max(cuttings, {}, &Cutting::bytes).bytes();
  }

  std::vector<Cutting> cut(Domain &domain, int rank, Parts into) const {
    Chain present = chain;
    for (std::size_t step = 0; step < works.size(); ++step)
      present.steps[step].is_collective =
          works[step].solver && !works[step].solver->takes_slices(domain);
    const Box box = share_on(domain, rank);
    std::vector<Cutting> result;
    result.reserve(into.count);
    for (int part = 0; part < into.count; ++part)
      result.emplace_back(present, with(box, into.dim, portion_of(box[into.dim], into.count, part)),
                          state.threads, tuning);
    return result;
  }

  /// All ranks must agree, so it goes by the share of the first, and not by the threads.
  Parts divide(Domain &domain) const {
    constexpr Index most_parts = 8, least_bytes = 1 << 20;
    if (!outgoing || domain.deals_alike(transpose().target, transpose().source))
      return {};
    const Box first = share_on(domain, 0);
    const Index bytes = volume(chain.rank(), first) * bytes_of(transpose().source.element);
    const Index wanted = tuning.forced_points > 0 ? most_parts : bytes / least_bytes;
    Parts best;
    for (int dim = 0; dim + 1 < chain.rank(); ++dim) {
      const Index count = std::min({first[dim].size(), wanted, most_parts});
      if (count > best.count &&
          std::ranges::none_of(chain.steps, [dim](const Step &step) { return step.whole[dim]; }))
        best = {dim, static_cast<int>(count)};
    }
    return best;
  }

  Box share_on(Domain &domain, int rank) const {
    Box box{};
    for (int dim = 0; dim < chain.rank(); ++dim)
      box[dim] =
          domain.slots(chain.dims[dim].axis, domain.grid(layout).along(chain.dims[dim], rank));
    return box;
  }

  /// Says whether a dry run should do the work.
  bool rehearse() const {
    Rehearsal &rehearsal = state.understudy->rehearsal;
    std::vector<int> axes;
    axes.reserve(chain.dims.size());
    for (const Dim &dim : chain.dims)
      axes.push_back(dim.axis);
    Index cost = 0;
    bool solves = false;
    for (std::size_t step = 0; step < works.size(); ++step) {
      cost += chain.steps[step].cost;
      if (Solver *solver = works[step].solver) {
        solves = true;
        solver->conclude_lines();
      }
    }
    rehearsal.use(layout);
    if (solves)
      rehearsal.skip(axes);
    return !solves && rehearsal.admits(axes, cost);
  }

  /// Makes a slab hold the slice that begins at a corner.
  void point(Array &array, const Lodging &lodging, std::byte *memory, const Box &corner) const {
    Index offset = 0;
    for (int dim = 0; dim < array.rank; ++dim)
      offset += (corner[chain.position_of(array.dims[dim].axis)].begin +
                 lodging.array.window[dim].begin) *
                array.strides[dim];
    array.origin = memory + lodging.offset - offset * bytes_of(array.element);
  }

  Array *slabs_of(int thread, const Cutting &cutting, const Pass &pass, std::byte *room) {
    std::vector<Array> &own = slabs[thread];
    for (const Lodging &lodging : cutting.shared) {
      Array &array = own[lodging.slab] = lodging.array;
      state.domain.deal(array);
      point(array, lodging, room, cutting.box);
    }
    for (const Lodging &lodging : pass.slabs)
      own[lodging.slab] = lodging.array;
    return own.data();
  }

  void run_pass(const Cutting &cutting, const Pass &pass, const Launch *launches, std::byte *room) {
    if (Solver *solver = works[pass.steps.begin].solver;
        solver && !solver->takes_slices(state.domain))
      return launches[pass.steps.begin].kernel({{}, 0, false, slabs_of(0, cutting, pass, room)});
    for (Claims &own : claims)
      own.count = 0;
#pragma omp parallel num_threads(std::max(pass.threads, 1)) if (pass.threads > 1)
    run_slices(cutting, pass, launches, room);
    for (Index step = pass.steps.begin; step < pass.steps.end; ++step)
      if (works[step].solver)
        works[step].solver->conclude_lines();
  }

  /// The calling thread's. Those at the edges of the share take its margins too.
  void run_slices(const Cutting &cutting, const Pass &pass, const Launch *launches,
                  std::byte *room) {
    const int thread = omp_get_thread_num(), rank = chain.rank();
    Array *own = slabs_of(thread, cutting, pass, room);
    const Box &box = cutting.box;
    room += cutting.shared_bytes + thread * pass.bytes;
    Box numbers{}, slice{};
    for (int dim = 0; dim < rank && pass.slices > 0; ++dim)
      numbers[dim] = {0, (box[dim].size() + pass.slice[dim] - 1) / pass.slice[dim]};
    Index number[max_rank];
    const auto run_slice = [&] {
      for (int dim = 0; dim < rank; ++dim) {
        const Index begin = box[dim].begin + number[dim] * pass.slice[dim];
        slice[dim] = {begin, std::min(begin + pass.slice[dim], box[dim].end)};
      }
      for (const Lodging &lodging : pass.slabs)
        point(own[lodging.slab], lodging, room, slice);
      for (int dim = 0; dim < rank; ++dim)
        slice[dim] = {slice[dim].begin == share[dim].begin ? -sweep::unbounded : slice[dim].begin,
                      slice[dim].end == share[dim].end ? sweep::unbounded : slice[dim].end};
      for (Index step = pass.steps.begin; step < pass.steps.end; ++step) {
        const Work &work = works[step];
        const int own_rank = static_cast<int>(work.positions.size());
        Tile tile = {work.domain, thread, false, own};
        for (int dim = 0; dim < own_rank; ++dim)
          tile.box[dim] = intersect(tile.box[dim], slice[work.positions[dim]]);
        if (sweep::keep_to_bounds(launches[step], tile.box, own_rank))
          sweep::call_outside_holes(launches[step], tile, own_rank);
      }
      return true;
    };
    // A thread that has done its own slices helps the others with theirs.
    const int threads = omp_get_num_threads();
    for (int turn = 0; turn < (has_partials ? 1 : threads); ++turn) {
      const int owner = (thread + turn) % threads;
      const Interval range = portion_of({0, pass.slices}, threads, owner);
      for (Index next = 0; (next = range.begin + claims[owner].count++) < range.end;)
        all_points(rank, numbers, {next, next + 1}, number, run_slice);
    }
  }

  Run &state;
  int layout;
  Timer &timer;
  Chain chain;
  Box share;
  const sweep::Tuning &tuning = state.tuning;
  std::vector<Work> works;
  bool has_partials = false;
  std::vector<Claims> claims = std::vector<Claims>(state.threads);
  Redistribution *outgoing = nullptr;
  Parts parts;
  std::vector<Cutting> cuttings;         ///< For each part.
  std::vector<std::vector<Array>> slabs; ///< For each thread.
};

Chains::Chains() = default;
Chains::~Chains() = default;

Slices &Chains::declare(Run &run, Text label, int layout, Items<Dim> dims, Site site) {
  return *runners.emplace_back(std::make_unique<Runner>(run, label, layout, dims, site));
}

std::byte *Chains::workspace(Memory &memory) {
  Index bytes = 0;
  for (; planned < runners.size(); ++planned)
    bytes = std::max(bytes, runners[planned]->plan());
  if (bytes > room_bytes)
    room = memory.reserve_alone(room_bytes = bytes);
  return room;
}

Index Chains::forecast_bytes(Domain &domain, int rank) const {
  Index workspace = 0, lane = 0;
  for (const auto &runner : runners) {
    const auto [own_workspace, own_lane] = runner->forecast(domain, rank);
    workspace = std::max(workspace, own_workspace);
    lane = std::max(lane, own_lane);
  }
  return workspace + lane;
}

} // namespace slices

Slices &declare_slices(Context &context, Text label, int layout, Items<Dim> dims, Site site) {
  Run &run = context.internals();
  return run.chains.declare(run, label, layout, dims, site);
}

} // namespace fusion
