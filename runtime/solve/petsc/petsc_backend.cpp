#include "solve/petsc/petsc_backend.h"

#include "run/run.h"
#include "solve/petsc/assembly.h"
#include "solve/petsc/options.h"
#include "solve/petsc/refinement.h"
#include "solve/petsc/subdomains.h"

#include <algorithm>
#include <fmt/format.h>
#include <limits>

namespace fusion::solve {
namespace petsc {
namespace {

/// With its copies and its factors, such a matrix takes over 20 GB.
constexpr Index last_resort_dense_entries = 500'000'000;

bool decomposes(Method method) { return method == Method::bddc || method == Method::fetidp; }

/// PETSc's own names for the solvers that need subdomains stand for the methods that make those.
Method take_method_from(OptionValues &options) {
  const auto take = [&](Text name, Text value) {
    return options.contains(name) && options[name] == value && options.erase(name);
  };
  if (take("-ksp_type", "fetidp"))
    return Method::fetidp;
  return take("-pc_type", "bddc") ? Method::bddc : Method::petsc;
}

class PetscBackend final : public Backend {
public:
  PetscBackend(const System &system, Index most_dense_entries)
      : system(system), most_dense_entries(most_dense_entries) {}

  bool pins() const override { return true; }

  void set_up(const Operator &op, const Settings &new_settings) override {
    settings = new_settings;
    // Factors can do no better than rounding allows, and a pin's response is far larger than the
    // solution that the tolerance is meant for.
    settings.accept_rounding_floor |= settings.method == Method::direct || op.has_free_constant;
    options = sort_options(settings, system.run.solvers.petsc_prefixes());
    if (settings.method == Method::petsc)
      settings.method = take_method_from(options.own);
    const Term *dense = RealForm::dense_term(system);
    if (dense && decomposes(settings.method))
      throw Failure{Failure::misfit, fmt::format("'{}' couples distant points", dense->name)};
    engine.start(options.global);
    form.emplace(op, numbering, ranks);
    batch.renumber(numbering);
    is_shortcut = false;
    if (!dense || settings.method == Method::petsc)
      return hand_over(dense ? Likeness::sparse : Likeness::exact);

    dense_entries = filter_entries(*form, ranks);
    is_shortcut = dense_entries > most_dense_entries;
    with_last_resort([&] { hand_over(is_shortcut ? Likeness::sparse : Likeness::exact); }, [] {});
  }

  Outcome solve(std::span<Array *const> unknowns,
                std::span<const Array *const> right_sides) override {
    Outcome outcome;
    const auto attempt = [&] {
      std::ranges::fill(refinement.solution, 0);
      for (int unknown = 0; unknown < std::ssize(unknowns); ++unknown) {
        numbering.load(unknown, *right_sides[unknown], refinement.right_side);
        if (settings.method != Method::direct)
          numbering.load(unknown, *unknowns[unknown], refinement.solution);
      }
      outcome = refinement.solve(*form, goal);
    };
    with_last_resort(attempt, attempt);
    for (int unknown = 0; unknown < std::ssize(unknowns); ++unknown)
      numbering.store(unknown, refinement.solution, *unknowns[unknown]);
    return outcome;
  }

private:
  /// If an action fails for want of the filters' dense rows, sets up with them and goes on.
  void with_last_resort(const std::function<void()> &action, const std::function<void()> &then) {
    try {
      return action();
    } catch (Failure &failure) {
      if (!is_shortcut ||
          (failure.kind != Failure::singular && failure.kind != Failure::not_converged))
        throw;
      if (dense_entries > last_resort_dense_entries) {
        failure.reason += fmt::format(", and '{}' makes the whole matrix too dense to factor",
                                      RealForm::dense_term(system)->name);
        throw;
      }
    }
    is_shortcut = false;
    hand_over(Likeness::exact);
    then();
  }

  /// Dissection pays for itself only in 3D, or with low-rank blocks. That of PORD, which may be all
  /// that MUMPS has, takes quadratic time over dense rows, or over a graph in many pieces.
  Ordering choose_ordering() {
    constexpr Index most_pieces = 1000;
    int dimensions = 0;
    Index pieces = 1, lone_rows = 0;
    for (const SystemAxis &along : system.axes) {
      if (along.coupling == Coupling::dense)
        return Ordering::minimum_degree;
      dimensions += along.coupling == Coupling::shifts;
      pieces *= along.coupling == Coupling::none ? system.axis(along.axis).size() : 1;
    }
    for (int row = 0; row < form->rows(); ++row)
      lone_rows += form->own_rows.starts[row + 1] - form->own_rows.starts[row] <= 1;
    const Index rows = ranks.combine(Index{form->rows()}, Combiner::sum);
    pieces += ranks.combine(lone_rows, Combiner::sum);
    const bool pays = dimensions >= (settings.method == Method::lowrank ? 2 : 3);
    return pays && pieces <= std::max(most_pieces, rows / 8) ? Ordering::dissection
                                                             : Ordering::minimum_fill;
  }

  void hand_over(Likeness likeness) {
    Problem problem;
    const bool has_subdomains =
        decomposes(settings.method) && decompose(system, numbering, *form, ranks, problem);
    if (!has_subdomains)
      problem.matrix = assemble(*form, likeness, ranks);
    problem.rows = has_subdomains ? form->rows() : problem.matrix.size();
    if (likeness == Likeness::sparse)
      problem.apply = [this](const double *vector, double *product) {
        form->apply(vector, product);
      };
    problem.fields = numbering.fields();
    const auto is_complex = [](const Unknown &it) { return it.element == Element::complex; };
    if (settings.method == Method::petsc && std::ranges::all_of(system.unknowns, is_complex))
      problem.block = 2;
    refinement.resize(form->rows(), problem.rows);

    const Recipe recipe = {settings.method, choose_ordering(), settings.eps, options.own};
    set_goal(engine.set_up(std::move(problem), recipe, {settings.rtol, 0, settings.max_iterations}),
             likeness);
  }

  void set_goal(const Tolerances &tolerances, Likeness likeness) {
    goal.tolerances = tolerances;
    goal.is_direct = settings.method == Method::direct && likeness == Likeness::exact;
    // A restarted iteration cannot pass its own rounding floor, but the next correction can.
    const bool may_stall = settings.method == Method::petsc && !options.own.contains("-ksp_rtol");
    goal.least_reduction = may_stall ? 1e-10 : 0;
    // A tolerance in PETSc's options is met at the floor too, unless it is finer than a double.
    goal.accept_rounding_floor =
        settings.accept_rounding_floor &&
        (tolerances.relative >= std::numeric_limits<double>::epsilon() / 4 ||
         tolerances.absolute > 0);
  }

  const System &system;
  const Index most_dense_entries;
  /// Its own, so that its messages meet no others.
  Communicator ranks{system.ranks(), 0};
  Settings settings{};
  SortedOptions options;
  Numbering numbering{system};
  Batch batch{system, ranks};
  std::optional<RealForm> form;
  SharedEngine engine{system, ranks};
  Refinement refinement{batch, engine, ranks};
  Goal goal{};
  Index dense_entries = 0;
  bool is_shortcut = false; ///< The factors leave out the filters' dense rows.
};

} // namespace

std::unique_ptr<Backend> make_backend(const System &system, Index most_dense_entries) {
  return std::make_unique<PetscBackend>(system, most_dense_entries);
}

} // namespace petsc

const MethodEntry petsc_entry = {
    [](const System &system, Method) {
      return petsc::make_backend(system, petsc::usual_dense_entries);
    },
    // Its matrices change their size with their values, so they are not in the run's `Memory`.
    [](const System &, Domain &, Method) { return Index{0}; }};

} // namespace fusion::solve
