#include "spectral/transforms.h"

#include "io/relay.h"
#include "plan/understudy.h"
#include "run/run.h"
#include "spectral/history.h"
#include "spectral/pipeline.h"

#include <sstream>

namespace fusion {
namespace spectral {
namespace {

class RunningTransform final : public DeclaredTransform {
public:
  RunningTransform(Run &state, Problem problem, Text label, Site site, Timer &timer,
                   Timer &hop_timer)
      : DeclaredTransform(std::move(problem), label, site), state(state), timer(timer),
        hop_timer(hop_timer), number(state.transforms.declared.size()) {}

  void prepare() override {
    teams.emplace(problem, state.domain.layouts, state.domain.parts(), state.ranks().size());
    if (teams->size == state.ranks().size())
      team = &state.ranks();
    else if (teams->size > 1)
      team = &state.domain.grid(problem.space_layout).group(teams->axes)->communicator();
    box = teams->box_of(problem, state.ranks().rank());
    measure_plans();
    if (!problem.is_filter() || !problem.prunes)
      build(problem.all_modes());
    else
      resume();
  }

  void set_multiplier(const Launch &multiplier) override {
    const Stopwatch stopwatch(timer, Stopwatch::same_call);
    varies |= state.is_stepping();
    if (!has_points())
      return;
    if (!keeps_all) {
      const Support found = survey(multiplier);
      // A support that has grown once may grow again, and each pipeline takes memory for good.
      if (!pipeline)
        build(found);
      else if (!std::ranges::equal(kept, found, std::ranges::includes))
        build(problem.all_modes());
    }
    pipeline->set_multiplier(multiplier);
  }

  void run(const Launch &load, const Launch &store) override {
    const Stopwatch stopwatch(timer);
    const double hops_before = hop_timer.seconds;
    if (has_points())
      pipeline->run(load, store);
    timer.seconds -= hop_timer.seconds - hops_before;
  }

  void run_part(const Launch &load, const Launch &store, std::span<const Interval> outer,
                Stopwatch::Call call) override {
    const Stopwatch stopwatch(timer, call);
    pipeline->run_part(load, store, outer);
  }

  /// For one rank of each team, a line with the key and the text of its modes, if those have a
  /// history.
  std::string history() const {
    if (!varies || !pipeline || (team != nullptr && !team->is_root()))
      return "";
    return key_of_support(problem, number, box) + " " + spell_support(problem, kept) + "\n";
  }

private:
  /// Takes the modes that a checkpoint has for this team.
  void resume() {
    const Choices &saved = state.transforms.plans.wisdom;
    if (const auto entry = saved.find(key_of_support(problem, number, box)); entry != saved.end())
      if (const std::optional<Support> support = parse_support(problem, entry->second)) {
        varies = true;
        build(*support);
      }
  }

  /// The same on all ranks of the team.
  bool has_points() const { return volume(problem.rank(), box) > 0; }

  /// Teams choose their routes alone, so all ranks plan now for any route.
  void measure_plans() const {
    constexpr Index fewest_measured_points = 1 << 16;
    if (problem.fixed_order || !problem.repeats ||
        volume(problem.rank(), problem.whole()) < fewest_measured_points)
      return;
    const bool several = std::ranges::count_if(problem.dims, &ProblemDim::transformed) > 1;
    for (const ProblemDim &dim : problem.dims)
      for (const Element element : {problem.space, several ? Element::complex : problem.space})
        if (dim.transformed())
          state.transforms.plans.measure({dim.points(), element}, state.ranks());
  }

  Support survey(const Launch &multiplier) const {
    Survey survey(problem, multiplier, box, teams->size, team != nullptr ? team->rank() : 0);
    // This is not the program's data, so it counts as no traffic.
    if (team != nullptr)
      MPI_Allreduce(MPI_IN_PLACE, survey.found.data(), static_cast<int>(survey.found.size()),
                    MPI_UINT8_T, MPI_BOR, team->handle());
    return survey.support();
  }

  void build(const Support &support) {
    kept = support;
    keeps_all = kept == problem.all_modes();
    if (has_points())
      pipeline.emplace(state, problem, *teams, team, kept, hop_timer);
  }

  Run &state;
  Timer &timer, &hop_timer;
  std::size_t number;
  bool varies = false; ///< The time loop sets its multiplier.
  std::optional<Teams> teams;
  Communicator *team = nullptr;
  Box box{};
  Support kept;
  bool keeps_all = false;
  std::optional<Pipeline> pipeline;
};

Problem for_program(const Run &run, Problem problem) {
  return run.program.reproducible ? with_fixed_order(std::move(problem), run.domain.layouts)
                                  : problem;
}

} // namespace

std::unique_ptr<Transform> make_transform(Run &run, Problem problem) {
  Timer &timer = run.transforms.unreported.emplace_back();
  auto transform =
      std::make_unique<RunningTransform>(run, for_program(run, std::move(problem)), "", Site{},
                                         timer, run.transforms.unreported.emplace_back());
  transform->prepare();
  return transform;
}

Choices choices_of(Run &run) {
  Choices choices = run.transforms.plans.wisdom;
  std::erase_if(choices, [](const auto &entry) { return is_key_of_support(entry.first); });
  std::string own;
  for (const std::unique_ptr<DeclaredTransform> &transform : run.transforms.declared)
    if (const auto *running = dynamic_cast<const RunningTransform *>(transform.get()))
      own += running->history();
  relay::funnel(run.ranks(), std::as_bytes(std::span(own)), [&](int, std::span<std::byte> bytes) {
    std::istringstream lines(std::string(reinterpret_cast<char *>(bytes.data()), bytes.size()));
    for (std::string key; lines >> key;)
      lines >> choices[key];
  });
  return choices;
}

void Transforms::prepare() {
  for (; prepared < declared.size(); ++prepared)
    declared[prepared]->prepare();
}

std::byte *Transforms::workspace() {
  if (needed > reserved) {
    start = memory.reserve_alone(needed);
    reserved = needed;
  }
  return start;
}

} // namespace spectral

Transform &declare_transform(Context &context, Text label, const TransformShape &shape,
                             bool repeats, Site site) {
  Run &run = context.internals();
  run.workload.add(shape, repeats);
  spectral::Problem problem = spectral::for_program(run, {shape, run.domain.axes, repeats});
  if (run.understudy)
    return run.understudy->stand_in(std::move(problem), label, run.threads, site);
  Timer &timer = run.timers[run.timers.add(label, "transform", site)],
        &hop_timer = run.timers[run.timers.add(label, "exchange", site)];
  return *run.transforms.declared.emplace_back(std::make_unique<spectral::RunningTransform>(
      run, std::move(problem), label, site, timer, hop_timer));
}

} // namespace fusion
