#include "solve/equation.h"

#include "core/error.h"
#include "core/text.h"
#include "plan/counts.h"
#include "run/run.h"
#include "solve/residual.h"

#include <fmt/format.h>

namespace fusion::solve {
namespace {

/// A stable factorisation leaves such a residual only at a condition number of about 1e12.
constexpr double largest_direct_residual = 1e-4;
/// A failure's residual is not worth more than so many points, or entries of a dense matrix.
constexpr double most_measured_points = 1 << 24, most_measured_entries = 1 << 30;

bool is_worth_measuring(const System &system) {
  double points = 0;
  for (const Unknown &unknown : system.unknowns)
    points += static_cast<double>(volume(unknown.rank(), system.inside_walls(unknown)));
  double widest = 1;
  for (const Link &link : system.links) {
    double width = 1;
    for (const int axis : link.axes)
      width *= link.kind == LinkKind::pick ? 1 : static_cast<double>(system.axis(axis).size());
    widest = std::max(widest, width);
  }
  return points <= most_measured_points && points * widest <= most_measured_entries;
}

Timer &new_timer(Run &run, Text name, Text kind, Site site) {
  return run.timers[run.timers.add(name, kind, site)];
}

} // namespace

Equation::Equation(Run &run, const SystemShape &shape, const Choice *given, Site site,
                   EntryOf entry_of)
    : system(run, shape, site), entry_of(entry_of), spec_methods(shape.methods),
      methods(shape.methods), automatic(shape.automatic && !given),
      set_up_timer(new_timer(run, name().c_str(), "set-up", site)),
      solve_timer(new_timer(run, name().c_str(), "solve", site)) {
  for (const Misfit &misfit : shape.misfits)
    misfits.emplace_back(misfit.method, misfit.reason);
  if (!given)
    return;
  choice = *given;
  methods = {given->method};
  for (const auto &[misfit, reason] : misfits)
    if (misfit == method())
      throw Error(fmt::format("--solver: '{}' does not fit the equation for '{}': {}{}",
                              name_of(misfit), name(), reason, advice(misfit)),
                  site, exit_usage);
}

const MethodEntry &Equation::entry(Method wanted) const {
  return entry_of(wanted == Method::banded && system.is_twisted() ? Method::response : wanted);
}

bool Equation::uses_petsc() const { return &entry_of(methods[0]) == &petsc_entry; }

void Equation::add_to(Workload &workload) const {
  std::vector<int> velocity;
  for (const SystemAxis &along : system.axes) {
    const auto lacks = [&](const Unknown &other) { return other.dim_along(along.axis) < 0; };
    if (goes_by_chains() && std::ranges::any_of(system.unknowns, lacks))
      velocity.push_back(along.axis);
  }
  const auto is_velocity = [&](int axis) { return std::ranges::count(velocity, axis) > 0; };
  // Only chains and PETSc take a mosaic, and only of velocities that each unknown has all or none
  // of.
  const auto takes_mosaic = [&](Method own) {
    return &entry(own) == &chains_entry || &entry(own) == &petsc_entry;
  };
  const auto has_all_or_none = [&](const Unknown &unknown) {
    const auto count = std::ranges::count_if(unknown.dims, is_velocity, &OperatorDim::axis);
    return count == 0 || count == std::ssize(velocity);
  };
  const bool tiles = std::ranges::all_of(methods, takes_mosaic) &&
                     std::ranges::all_of(system.unknowns, has_all_or_none);
  workload.fences.push_back(velocity);
  for (const SystemAxis &along : system.axes)
    if (!tiles || !is_velocity(along.axis))
      workload.fences.push_back({along.axis});
  if (uses_petsc())
    return;
  std::vector<Shape> &tie = workload.ties.emplace_back();
  for (const Unknown &unknown : system.unknowns) {
    Shape &shape = tie.emplace_back(Shape{unknown.layout, unknown.element, {}});
    std::vector<int> coupled;
    for (const OperatorDim &dim : unknown.dims) {
      if (system.along(dim.axis).coupling != Coupling::none && !is_velocity(dim.axis))
        coupled.push_back(static_cast<int>(shape.dims.size()));
      shape.dims.push_back({dim.axis, dim.points, 0, 0, false});
    }
    // Its slabs lie along the first.
    if (methods[0] == Method::multigrid && !coupled.empty())
      coupled.erase(coupled.begin());
    workload.moves.push_back({shape, shape, coupled, true, system.repeats});
  }
}

Index Equation::forecast_bytes(Domain &domain, int rank,
                               std::span<const Array *const> inputs) const {
  Index bytes = entry(method()).forecast_bytes(system, domain, method());
  if (may_give_way_later())
    for (const Array *input : inputs)
      bytes += span_of(share_of(domain, *input, rank)) * bytes_of(input->element);
  return bytes;
}

SharedBytes Equation::forecast_shared(Domain &domain) const {
  const auto forecast = entry(method()).forecast_shared;
  return forecast ? forecast(system, domain) : SharedBytes{};
}

bool Equation::takes_singles(Domain &domain) const {
  const auto takes = entry(method()).takes_singles;
  return system.run.program.single && takes && takes(system, domain);
}

void Equation::read_arguments(const MethodArguments &given) {
  arguments = Arguments(given);
  if (const std::optional<std::string> fault = arguments.fault())
    throw Error(fmt::format("cannot solve for '{}': {}", name(), *fault), system.site);
  if (!choice)
    return;
  // The accuracy that the spec asks for holds for any method, and the rest only for its own.
  const Arguments spec = std::exchange(arguments, choice->arguments);
  const auto inherit = [&](auto member) {
    if (!(arguments.*member))
      arguments.*member = spec.*member;
  };
  inherit(&Arguments::rtol);
  if (choice->method != spec_methods[0])
    return;
  inherit(&Arguments::max_iterations);
  inherit(&Arguments::eps);
  inherit(&Arguments::krylov);
  inherit(&Arguments::options);
}

void Equation::keep(std::span<const Array *const> inputs) {
  if (std::exchange(has_copies, true))
    return;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Array &input = *inputs[i];
    if (i == copies.size())
      copies.push_back(&system.run.arrays.allocate_like(input, system.run.threads));
    copy(input.element, input.rank, input.owned, View(*copies[i]), View(input));
  }
}

bool Equation::give_way(const Failure &failure, bool has_inputs) {
  attempts.push_back({method(), failure});
  has_failed = !has_inputs || !has_next() || (!automatic && failure.kind != Failure::misfit);
  if (has_failed)
    return false;
  ++current;
  warn_of_misfit();
  is_made = false;
  gauged.use(nullptr);
  return true;
}

std::optional<std::filesystem::path> Equation::save_aid() const {
  return gauged.method() ? gauged.method()->save_aid() : std::nullopt;
}

std::optional<Method> Equation::fall_back() const {
  const std::size_t reached = std::max(has_failed ? 0 : current, resumed);
  return reached > 0 ? std::optional(methods[reached]) : std::nullopt;
}

void Equation::resume_with(Method later) {
  resumed = (std::ranges::find(methods, later) - methods.begin()) % methods.size();
}

bool Equation::catch_up() {
  const bool is_behind = current < resumed;
  while (current < resumed)
    give_way({Failure::misfit, "it had failed before the restart"}, true);
  resumed = 0;
  return is_behind;
}

void Equation::warn_of_misfit() const {
  if (!automatic && system.ranks().is_root())
    fmt::print(stderr, "{}:{}:{}: warning: solving for '{}' by '{}', since '{}' does not fit: {}\n",
               system.site.file, system.site.line, system.site.column, name(), name_of(method()),
               name_of(attempts.back().method), attempts.back().failure.reason);
}

/// The compiler has warned of the methods that it knew.
void Equation::warn_of_petsc() const {
  Run &run = system.run;
  if (!system.is_reproducible() || &entry(method()) != &petsc_entry || (!choice && current == 0) ||
      std::exchange(run.solvers.has_warned_of_petsc, true) || !run.ranks().is_root())
    return;
  fmt::print(stderr,
             "{}:{}:{}: warning: {}, which runs in PETSc, so the results are not reproducible on "
             "other ranks, threads or splits\n",
             system.site.file, system.site.line, system.site.column,
             fmt::format("{} '{}' for '{}'",
                         choice ? "--solver chooses" : "the solve falls back on", name_of(method()),
                         name()));
}

void Equation::set_up(std::span<const Array *const> inputs) {
  const Stopwatch stopwatch(set_up_timer);
  const Traffic before = system.ranks().traffic();
  for (;;) {
    warn_of_petsc();
    Settings settings = settings_of(method(), arguments, automatic);
    settings.command_line = system.run.options.petsc_options;
    settings.prefix = name() + "_";
    try {
      if (!is_made) {
        gauged.use(entry(method()).make(system, method()));
        keeps_singles = takes_singles(system.domain());
      }
      is_made = true;
      gauged.set_up(inputs, settings);
      break;
    } catch (const Failure &failure) {
      if (!give_way(failure, true))
        break;
    }
  }
  // The traffic of chains is that of their solves, which a plan can tell.
  if (const Traffic after = system.ranks().traffic(); goes_by_chains())
    system.ranks().count({before.bytes - after.bytes, before.messages - after.messages});
  // A failure waits for `solve`, which may never come, and which can measure the residual.
  if (has_failed || may_give_way_later())
    keep(inputs);
}

void Equation::set_operator(Items<const Array *> inputs, const MethodArguments &given) {
  read_arguments(given);
  if (std::exchange(has_failed, false)) {
    attempts.clear();
    current = 0;
    is_made = false;
  }
  has_copies = false;
  catch_up();
  set_up(inputs);
}

void Equation::judge(const Outcome &outcome) {
  const double residual = outcome.residual.value_or(0);
  if (!std::isfinite(residual))
    throw Failure{Failure::not_finite, "the solution is not finite", residual};
  if (!is_iterative(method()) && residual > largest_direct_residual)
    throw Failure{Failure::singular, "the matrix is singular, or too nearly so", residual};
  ++solve_timer.calls;
  account.iterations = std::max(account.iterations, outcome.iterations);
  account.total_iterations += outcome.iterations;
  account.residual = std::max(account.residual, outcome.residual);
  account.factor_entries = std::max(account.factor_entries, outcome.factor_entries);
}

void Equation::forget_attempt(std::span<Array *const> unknowns) const {
  const Operator op = {system, copies, {}};
  const Entries entries(op, Terms::sparse);
  for (int number = 0; number < std::ssize(unknowns); ++number) {
    const Values values(*unknowns[number]);
    entries.for_each_solved(number, [&](const Place &place) { values.set(place.index, 0); });
  }
}

void Equation::solve(Items<Array *> unknowns, Items<const Array *> right_sides) {
  if (keeps_singles && !has_copies && gauged.is_regular())
    return solve_as_given(unknowns, right_sides);
  wide.clear();
  for (const std::span<const Array *const> arrays :
       {std::span<const Array *const>(unknowns), std::span(right_sides)})
    for (const Array *array : arrays)
      wide.push_back(widening.lend(*array, wide.size(), system.run.arrays, system.run.threads));
  solve_as_given(std::span(wide).first(unknowns.size()), std::span(wide).last(right_sides.size()));
  for (std::size_t i = 0; i < unknowns.size(); ++i)
    Widening::take_back(*unknowns.begin()[i], *wide[i]);
}

void Equation::solve_as_given(std::span<Array *const> unknowns,
                              std::span<const Array *const> right_sides) {
  // A method with no copies gives way only in a set-up, so it had not yet done so for this
  // operator.
  if (has_copies && !has_failed && catch_up())
    set_up(copies);
  while (!has_failed) {
    try {
      const Stopwatch stopwatch(solve_timer, Stopwatch::same_call);
      return judge(gauged.solve(unknowns, right_sides));
    } catch (const Failure &failure) {
      if (!give_way(failure, has_copies))
        break;
    }
    account = {};
    forget_attempt(unknowns);
    set_up(copies);
  }
  stop(unknowns, right_sides);
}

bool Equation::takes_slices(Domain &domain) {
  const int axis = banded::SliceSolver::line_axis_of(system);
  const int layout = system.unknowns[0].layout;
  // Slices round differently from a stored operator, so no launch may choose between the two.
  const bool is_whole =
      system.is_reproducible()
          ? layout == replicated || std::ranges::count(domain.layouts[layout].axes, axis) == 0
          : domain.grid(layout).along(axis).parts == 1;
  const bool takes = methods[0] == Method::banded && is_whole;
  if (takes && !slices && !system.run.understudy)
    slices.emplace(system);
  return takes;
}

void Equation::solve_lines(const Tile &tile, Items<const Array *> inputs, const Array &unknown,
                           const Array &right_side) {
  if (slices) {
    Timer unreported{};
    const Stopwatch stopwatch(tile.thread == 0 ? solve_timer : unreported, Stopwatch::same_call);
    return slices->solve(tile, inputs, unknown, right_side);
  }
  constexpr int unset = MethodArguments::unset;
  set_operator(inputs, {unset, unset, unset, nullptr, nullptr});
  Array target = unknown;
  solve({&target}, {&right_side});
}

/// The old values are gone, so no other method can take over.
void Equation::conclude_lines() {
  try {
    ++set_up_timer.calls;
    judge(slices->conclude());
  } catch (const Failure &failure) {
    attempts.push_back({method(), failure});
    stop({}, {});
  }
}

std::string Equation::advice(Method failed) const {
  std::vector<Method> candidates = spec_methods;
  candidates.insert(candidates.end(), {Method::direct, Method::petsc});
  for (const Method other : candidates)
    if (other != failed && !std::ranges::count(attempts, other, &Attempt::method) &&
        !std::ranges::count(misfits, other, &std::pair<Method, std::string>::first))
      return fmt::format("; use '{}', which fits", name_of(other));
  return "";
}

void Equation::stop(std::span<Array *const> unknowns,
                    std::span<const Array *const> right_sides) const {
  std::vector<std::string> reasons;
  for (const auto &[tried, failure] : attempts) {
    std::string &text =
        reasons.emplace_back(fmt::format("by '{}': {}", name_of(tried), failure.reason));
    const bool is_last = &failure == &attempts.back().failure;
    std::optional<double> residual = failure.residual;
    if (failure.kind == Failure::misfit || failure.kind == Failure::unavailable) {
      text += is_last && failure.kind == Failure::misfit ? advice(tried) : "";
      continue;
    }
    if (!residual && failure.kind == Failure::not_finite)
      residual = NAN;
    if (!residual && is_last && has_copies && is_worth_measuring(system))
      residual = measure_residual({system, copies, {}}, unknowns, right_sides);
    if (residual)
      text += fmt::format(" (relative residual {:.3g})", std::abs(*residual));
  }
  throw Error(fmt::format("cannot solve for '{}' {}", name(), join(reasons, "; nor ")),
              system.site);
}

Report::Solve Equation::summarise() const {
  Report::Solve row = account;
  row.name = name();
  row.file = system.site.file ? system.site.file : "";
  row.line = system.site.line;
  row.method = name_of(method());
  for (const auto &[tried, failure] : attempts)
    row.abandoned.emplace_back(name_of(tried), failure.reason);
  row.calls = solve_timer.calls;
  row.set_ups = set_up_timer.calls;
  row.set_up_seconds = system.ranks().combine(set_up_timer.seconds, Combiner::max);
  row.solve_seconds = system.ranks().combine(solve_timer.seconds, Combiner::max);
  return row;
}

} // namespace fusion::solve
