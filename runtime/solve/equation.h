// One equation: its methods, tried in turn, its failures and its account.
#pragma once

#include "core/workload.h"
#include "profile/timers.h"
#include "solve/banded/slice_solver.h"
#include "solve/choice.h"
#include "solve/gauged.h"
#include "solve/widening.h"

namespace fusion::solve {

class Equation final : public Solver {
public:
  using EntryOf = const MethodEntry &(*)(Method);

  /// A `choice` replaces the spec's methods; one that does not fit is a usage error.
  Equation(Context::State &run, const SystemShape &shape, const Choice *choice, Site site,
           EntryOf entry_of = solve::entry_of);

  void set_operator(Items<const Array *> inputs, const MethodArguments &arguments) override;
  void solve(Items<Array *> unknowns, Items<const Array *> right_sides) override;
  void solve_lines(const Tile &tile, Items<const Array *> inputs, const Array &unknown,
                   const Array &right_side) override;
  bool takes_slices(Domain &domain) override;
  void conclude_lines() override;

  /// That of its first unknown.
  const std::string &name() const { return system.unknowns[0].name; }
  /// Whether its first method does.
  bool uses_petsc() const;
  bool goes_by_chains() const { return &entry(methods[0]) == &chains_entry; }
  /// Tells the planner which axes the first method wants whole.
  void add_to(Workload &workload) const;
  /// About how much memory a rank of `domain` needs for the first method.
  Index forecast_bytes(Domain &domain, int rank, std::span<const Array *const> inputs) const;
  SharedBytes forecast_shared(Domain &domain) const;
  /// Whether the present method needs no copies of arrays in single precision.
  bool takes_singles(Domain &domain) const;
  /// Collective.
  Report::Solve summarise() const;

  std::optional<std::filesystem::path> save_aid() const;
  /// The method in use, if earlier ones have given way to it.
  std::optional<Method> fall_back() const;
  /// Has earlier methods give way to this one before the next solve, if it is among them.
  void resume_with(Method later);

  System system;

private:
  struct Attempt {
    Method method;
    Failure failure;
  };

  Method method() const { return methods[current]; }
  const MethodEntry &entry(Method wanted) const;
  bool has_next() const { return current + 1 < methods.size(); }
  /// An iteration fails when the inputs have gone, so the next method needs copies of them.
  bool may_give_way_later() const { return has_next() && is_iterative(method()); }
  void read_arguments(const MethodArguments &given);
  /// Sets up the present method, or else the first after it that does not fail.
  void set_up(std::span<const Array *const> inputs);
  /// Notes a failure, and goes on to the next method if there is one.
  bool give_way(const Failure &failure, bool has_inputs);
  /// Says whether any method had yet to give way, as `resume_with` asks.
  bool catch_up();
  void warn_of_misfit() const;
  void warn_of_petsc() const;
  void keep(std::span<const Array *const> inputs);
  void solve_as_given(std::span<Array *const> unknowns, std::span<const Array *const> right_sides);
  void forget_attempt(std::span<Array *const> unknowns) const;
  /// Throws, or else adds a solve to the account.
  void judge(const Outcome &outcome);
  std::string advice(Method failed) const;
  [[noreturn]] void stop(std::span<Array *const> unknowns,
                         std::span<const Array *const> right_sides) const;

  EntryOf entry_of;
  std::vector<Method> spec_methods, methods;
  std::vector<std::pair<Method, std::string>> misfits;
  std::optional<Choice> choice;
  bool automatic;
  Arguments arguments;

  Gauged gauged{system};
  std::optional<banded::SliceSolver> slices;
  std::size_t current = 0; ///< A method that has failed is not tried again.
  std::size_t resumed = 0; ///< What `current` was when the checkpoint was taken.
  bool is_made = false, keeps_singles = false, has_failed = false;
  std::vector<Attempt> attempts;
  /// Copies of the inputs, which are up to date if `has_copies`.
  std::vector<Array *> copies;
  bool has_copies = false;
  Widening widening;
  std::vector<Array *> wide; ///< The unknowns and then the right sides of the present solve.

  Timer &set_up_timer, &solve_timer;
  Report::Solve account{};
};

} // namespace fusion::solve
