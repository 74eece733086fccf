// The back end: it turns the unknown into a batch of systems, and deals those out to threads.
#include "comm/packing.h"
#include "run/run.h"
#include "solve/gauges.h"
#include "solve/multigrid/corrector.h"
#include "solve/multigrid/crew.h"
#include "solve/multigrid/ferry.h"
#include "solve/multigrid/forecast.h"
#include "solve/points.h"

#include <deque>
#include <fmt/format.h>
#include <map>
#include <numeric>

namespace fusion::solve::multigrid {
namespace {

/// Threads take whole systems if each gets so many, or if a system is too small to share.
constexpr Index systems_a_thread = 4, fewest_shared_points = 1 << 16;

/// Why the system is not one for multigrid, if it is not.
std::optional<std::string> misfit_of(const System &system) {
  if (system.unknowns.size() > 1)
    return fmt::format("it has a second unknown, '{}'", system.unknowns[1].name);
  for (const Term &term : system.unknowns[0].terms)
    if (system.link_of(term))
      return fmt::format("the term {} is not a stencil", term.name);
  if (coupled_dims(system).count() > 3)
    return fmt::format("'{}' is coupled along more than three axes", system.unknowns[0].name);
  return std::nullopt;
}

class Multigrid final : public Backend {
public:
  explicit Multigrid(const System &system) : system(system), cargo(system.run.memory) {
    for (int thread = 0; thread < omp_get_max_threads(); ++thread)
      hands.emplace_back(system.run.memory);
  }

  bool pins() const override { return false; }
  void set_up(const Operator &op, const Settings &settings) override;
  Outcome solve(std::span<Array *const> unknowns,
                std::span<const Array *const> right_sides) override;

private:
  using Point = std::array<Index, max_rank>;

  struct Hand;

  /// Systems with one operator, which one thread solves in turn.
  struct Task {
    Box systems;
    Interval numbers; ///< Those of the box that are this task's.
    std::optional<Problem> problem;
    std::optional<FullOperator> full; ///< If the problem only stands in for it.
    Outcome outcome;
    Hand *home = nullptr;
  };

  /// What a thread has to itself.
  struct Hand {
    explicit Hand(Memory &memory) : kept(memory), spare(memory) {}

    Arena kept;
    Arena spare; ///< First for what a set-up discards, and then for the worker.
    std::optional<Worker> worker;
    std::optional<Corrector> corrector;
  };

  using Action = std::function<void(Task &, Hand &)>;

  const Unknown &unknown() const { return system.unknowns[0]; }
  void arrange(Dims coupled);
  /// The dimensions of the batch along which the operator may change.
  Dims varying_dims(const Operator &op) const;
  void plan_tasks(Dims varying);
  int threads() const { return is_threaded_by_task ? static_cast<int>(hands.size()) : 1; }
  void for_each_task(const Action &action);
  /// After the first call a task always has the same hand, whose memory therefore need not grow.
  void for_each_task_as_before(const Action &action);

  Window window(const View &view, const Point &point) const;
  Equations equations_at(const Point &point, const Operator &op,
                         const std::map<int, View> &inputs) const;
  Ferry &ferry(int key, const Array &model);
  std::map<int, View> fetch_inputs(const Operator &op);

  const System &system;
  Settings settings;
  Arena cargo;
  std::optional<Arrangement> arrangement;
  std::unique_ptr<Communicator> team;
  std::map<int, Ferry> ferries; ///< By input, or by the keys below.
  std::deque<Hand> hands;
  std::deque<Task> tasks;
  bool is_threaded_by_task = false;
};

constexpr int unknown_ferry = -2, right_side_ferry = -3;

void Multigrid::arrange(Dims coupled) {
  ferries.clear();
  tasks.clear();
  cargo.reset();
  arrangement.emplace(system, system.domain(), coupled);
  Communicator &ranks = system.ranks();
  team.reset();
  if (arrangement->shares_systems())
    team = std::make_unique<Communicator>(ranks, arrangement->first_of_team(ranks.rank()));
  arrangement->frame.mesh.team = team.get();
}

Dims Multigrid::varying_dims(const Operator &op) const {
  Dims varying;
  const auto note = [&](int input) {
    for (int dim = 0; dim < unknown().rank() && input != no_input; ++dim)
      varying[dim] = varying[dim] || dim_along(*op.inputs[input], unknown().dims[dim].axis) >= 0;
  };
  note(unknown().mask);
  for (const Term &term : unknown().terms)
    note(term.coefficient);
  return (varying | coupled_dims(system)) & ~arrangement->coupled;
}

void Multigrid::plan_tasks(Dims varying) {
  const int rank = unknown().rank();
  const Box batch = arrangement->batch_of(system.ranks().rank());
  const Index systems = volume(rank, batch), threads = std::ssize(hands);
  if (systems == 0)
    return;
  is_threaded_by_task = !team && systems > 1 && threads > 1 &&
                        (systems % threads == 0 || systems >= systems_a_thread * threads ||
                         arrangement->frame.mesh.points() < fewest_shared_points);
  Box operators = batch;
  for (int dim = 0; dim < rank; ++dim)
    operators[dim].end = varying[dim] ? batch[dim].end : batch[dim].begin + 1;
  // A hierarchy serves one thread at a time, so too few operators are each set up several times.
  const Index count = volume(rank, operators), each = systems / count;
  const bool needs_copies = is_threaded_by_task && count < systems_a_thread * threads;
  const Index copies = needs_copies ? std::min(each, threads / std::gcd(count, threads)) : 1;
  Point point;
  for_each_point(rank, operators, point.data(), [&] {
    Box alike = batch;
    for (int dim = 0; dim < rank; ++dim)
      alike[dim] = varying[dim] ? Interval{point[dim], point[dim] + 1} : batch[dim];
    for (Index copy = 0; copy < copies; ++copy) {
      Task &task = tasks.emplace_back();
      task.systems = alike;
      task.numbers = portion(each, copies, copy);
    }
  });
}

void Multigrid::for_each_task(const Action &action) {
  run_tasks(system.ranks(), std::ssize(tasks), threads(),
            [&](Index task, int thread) { action(tasks[task], hands[thread]); });
}

void Multigrid::for_each_task_as_before(const Action &action) {
  if (std::ranges::any_of(tasks, [](const Task &task) { return !task.home; }))
    return for_each_task([&](Task &task, Hand &hand) { action(task, *(task.home = &hand)); });
  run_tasks(system.ranks(), threads(), threads(), [&](Index number, int) {
    for (Task &task : tasks)
      if (task.home == &hands[number])
        action(task, *task.home);
  });
}

Window Multigrid::window(const View &view, const Point &point) const {
  Window window = {view.origin, {}};
  for (int dim = 0; dim < unknown().rank(); ++dim)
    window.origin += point[dim] * view.strides[dim];
  for (int axis = 0; axis < 3; ++axis)
    if (const int dim = arrangement->dims[axis]; dim >= 0)
      window.strides[axis] = view.strides[dim];
  return window;
}

Equations Multigrid::equations_at(const Point &point, const Operator &op,
                                  const std::map<int, View> &inputs) const {
  Equations equations = {arrangement->frame, unknown().name, {}, {}};
  for (const Term &term : unknown().terms) {
    Equations::Term own = {centre, 1, window(inputs.at(term.coefficient), point),
                           op.inputs[term.coefficient]->element == Element::complex};
    for (int axis = 0; axis < 3; ++axis)
      if (const int dim = arrangement->dims[axis]; dim >= 0)
        own.offset[axis] = static_cast<int>(term.offsets[dim]);
    // Where a shift has been found to couple nothing, it leads back to its own point, or it
    // cancels.
    for (int dim = 0; dim < unknown().rank(); ++dim)
      if (!arrangement->coupled[dim] && term.offsets[dim] != 0) {
        const auto image = system.fold(unknown().dims[dim], point[dim] + term.offsets[dim]);
        own.sign *= image ? image->sign : 0;
      }
    equations.terms.push_back(own);
  }
  if (unknown().mask != no_input)
    equations.mask = window(inputs.at(unknown().mask), point);
  return equations;
}

Ferry &Multigrid::ferry(int key, const Array &model) {
  return ferries.try_emplace(key, system, *arrangement, cargo, model).first->second;
}

std::map<int, View> Multigrid::fetch_inputs(const Operator &op) {
  std::map<int, View> inputs;
  const auto fetch = [&](int input) {
    if (input != no_input && !inputs.contains(input))
      inputs.emplace(input, ferry(input, *op.inputs[input]).fetch(*op.inputs[input]));
  };
  fetch(unknown().mask);
  for (const Term &term : unknown().terms) {
    if (op.inputs[term.coefficient]->element == Element::complex && !system.is_complex())
      throw Failure{Failure::misfit,
                    fmt::format("the real term {} has a complex coefficient", term.name)};
    fetch(term.coefficient);
  }
  return inputs;
}

void Multigrid::set_up(const Operator &op, const Settings &given) {
  if (const std::optional<std::string> reason = misfit_of(system))
    throw Failure{Failure::misfit, *reason};
  settings = given;
  for (Hand &hand : hands) {
    hand.corrector.reset();
    hand.worker.reset();
    hand.kept.reset();
  }
  // Each singular system needs a constant of its own, even if only the weights set it apart.
  Dims coupled = coupled_dims(system);
  for (int dim = 0; dim < unknown().rank() && op.gauges; ++dim)
    coupled[dim] = coupled[dim] && !op.gauges->is_batch(dim);
  if (!arrangement || arrangement->coupled != coupled) {
    arrange(coupled);
    plan_tasks(varying_dims(op));
  }

  const std::map<int, View> inputs = fetch_inputs(op);
  const Box inside = system.inside_walls(unknown());
  Index systems = 1;
  for (int dim = 0; dim < unknown().rank(); ++dim)
    systems *= coupled[dim] ? 1 : inside[dim].size();
  for_each_task_as_before([&](Task &task, Hand &hand) {
    Point point;
    for (int dim = 0; dim < unknown().rank(); ++dim)
      point[dim] = task.systems[dim].begin;
    const bool singular = op.gauges && op.gauges->is_free(op.gauges->system_of(point.data()));
    hand.spare.reset();
    const Equations equations = equations_at(point, op, inputs);
    task.full.reset();
    if (!equations.is_compact())
      task.full.emplace(hand.kept, equations);
    task.problem.emplace(hand.kept, hand.spare,
                         task.full ? task.full->stand_in(hand.spare, equations) : equations,
                         singular, systems);
  });
}

Outcome Multigrid::solve(std::span<Array *const> unknowns,
                         std::span<const Array *const> right_sides) {
  Ferry &unknowns_ferry = ferry(unknown_ferry, *unknowns[0]);
  const View x = unknowns_ferry.fetch(*unknowns[0]);
  const View b = ferry(right_side_ferry, *right_sides[0]).fetch(*right_sides[0]);
  const auto worsen = [](Outcome &outcome, const Outcome &other) {
    outcome = {std::max(outcome.iterations, other.iterations),
               std::max(outcome.residual, other.residual)};
  };
  for_each_task([&](Task &task, Hand &hand) {
    if (!hand.worker) {
      hand.spare.reset();
      hand.worker.emplace(hand.spare, arrangement->frame.mesh);
    }
    if (task.full && !hand.corrector)
      hand.corrector.emplace(hand.spare, *hand.worker, *task.full);
    // Under a real operator, the parts of a complex unknown are two systems.
    const int systems = system.is_complex() && !(task.full && task.full->space.parts == 2) ? 2 : 1;
    task.outcome = {0, 0};
    Point point;
    all_points(unknown().rank(), task.systems, task.numbers, point.data(), [&] {
      for (int part = 0; part < systems; ++part) {
        const Window own_x = window(x, point).part(part), own_b = window(b, point).part(part);
        worsen(task.outcome,
               task.full ? hand.corrector->solve(*task.full, *task.problem, own_x, own_b, settings)
                         : hand.worker->solve(*task.problem, own_x, own_b, settings));
      }
      return true;
    });
  });
  unknowns_ferry.give_back(*unknowns[0]);
  Outcome outcome = {0, 0};
  for (const Task &task : tasks)
    worsen(outcome, task.outcome);
  double worst[] = {static_cast<double>(outcome.iterations), *outcome.residual};
  system.ranks().combine(worst, 2, Element::real, Combiner::max);
  return {static_cast<Index>(worst[0]), worst[1]};
}

} // namespace
} // namespace fusion::solve::multigrid

namespace fusion::solve {

const MethodEntry multigrid_entry = {[](const System &system, Method) -> std::unique_ptr<Backend> {
                                       return std::make_unique<multigrid::Multigrid>(system);
                                     },
                                     [](const System &system, Domain &domain, Method) {
                                       return multigrid::misfit_of(system)
                                                  ? 0
                                                  : multigrid::forecast_bytes(system, domain);
                                     }};

} // namespace fusion::solve
