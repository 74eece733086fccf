#include "solve/petsc/plugin/defaults.h"
#include "solve/petsc/plugin/matrices.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace fusion::solve::petsc {
namespace {

template <class Object>
bool has_type(Object object, const char *type) {
  PetscBool same = PETSC_FALSE;
  check(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(object), type, &same));
  return same;
}

/// One of MUMPS's global statistics, `INFOG(number)`.
int mumps_says(Mat factors, int number) {
  int value = 0;
  check(MatMumpsGetInfog(factors, number, &value));
  return value;
}

/// Whether a status of MUMPS's means that pivoting has outgrown the space that it set aside.
bool asks_for_workspace(int status) {
  constexpr int statuses[] = {-8, -9, -11, -12, -14, -15, -17, -20};
  return std::ranges::find(statuses, status) != std::end(statuses);
}

Verdict verdict_of_mumps(int status) {
  if (status >= 0)
    return {};
  const std::string reason = "MUMPS's error " + std::to_string(status);
  if (status == -6 || status == -10)
    return {Verdict::singular, reason};
  const bool memory = status == -5 || status == -7 || status == -13 || status == -19;
  return {memory || asks_for_workspace(status) ? Verdict::out_of_memory : Verdict::stopped, reason};
}

int clamped(Index count) {
  return static_cast<int>(std::min<Index>(count, std::numeric_limits<int>::max()));
}

class KspEngine final : public Engine {
public:
  explicit KspEngine(MPI_Comm ranks) : ranks(ranks) {}

  Tolerances configure(Problem given, const Recipe &new_recipe, Tolerances new_defaults) override {
    const bool same_pattern = on_all_ranks(has_pattern_of(given), ranks);
    problem = std::move(given);
    is_negated = make_positive(problem, ranks);
    if (same_pattern)
      refill(matrix, problem.matrix);
    else
      make_matrices();
    problem.matrix.weights = std::vector<double>();

    const Traits traits = {is_symmetric(matrix, ranks),
                           !problem.subdomain && has_zero_on_diagonal(matrix),
                           static_cast<bool>(problem.apply), problem.subdomain.has_value()};
    // Told this, PETSc would change its default from ILU to ICC, which needs a definite matrix.
    if (new_recipe.method != Method::petsc)
      check(MatSetOption(matrix, MAT_SYMMETRIC, traits.symmetric ? PETSC_TRUE : PETSC_FALSE));
    OptionValues wanted = users_options = new_recipe.options;
    wanted.merge(default_options(new_recipe, traits));
    if (!same_pattern || wanted != values || !keeps_only_pattern(new_recipe, traits)) {
      values = std::move(wanted);
      make_solver();
    } else {
      set_operators(); // Or else PETSc would put off the new factors until it solves.
    }
    return tolerances_from(new_defaults);
  }

  Verdict prepare() override {
    constexpr int most_workspace = 20000;
    while (true) {
      set_up();
      const Mat factors = mumps_factors();
      const int status = factors ? mumps_says(factors, 1) : 0;
      if (!asks_for_workspace(status) || workspace >= most_workspace)
        return verdict_of_mumps(status);
      check(MatMumpsGetIcntl(factors, 14, &workspace));
      workspace = 3 * std::max(workspace, 20);
      make_solver();
    }
  }

  Verdict solve(std::span<const double> right_side, std::span<double> solution, double reduction,
                Index most_iterations) override {
    const UsingOptions in_force(options);
    for (const KSP iteration : {static_cast<KSP>(solver), inner_solver()})
      check(KSPSetTolerances(iteration, reduction, 0, PETSC_DEFAULT, clamped(most_iterations)));
    std::ranges::fill(solution, 0.0);
    check(VecPlaceArray(given, right_side.data()));
    check(VecPlaceArray(found, solution.data()));
    check(KSPSolve(solver, given, found));
    if (is_negated)
      check(VecScale(found, -1));
    check(VecResetArray(given));
    check(VecResetArray(found));

    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    int iterations = 0;
    check(KSPGetConvergedReason(inner_solver(), &reason));
    check(KSPGetIterationNumber(inner_solver(), &iterations));
    return {reason > 0 ? Verdict::done : Verdict::stopped, KSPConvergedReasons[reason], iterations};
  }

  std::optional<Index> factor_entries() const override {
    const Mat factors = mumps_factors();
    if (!factors)
      return {};
    int low_rank = 0;
    check(MatMumpsGetIcntl(factors, 35, &low_rank));
    const Index count = mumps_says(factors, low_rank == 1 || low_rank == 2 ? 35 : 29);
    return count < 0 ? -count * 1000000 : count;
  }

  std::vector<std::string> unused_options() const override {
    return unused_in(options, users_options, ranks);
  }

private:
  bool has_pattern_of(const Problem &other) const {
    return matrix && !problem.subdomain && !other.subdomain && !problem.apply == !other.apply &&
           problem.block == other.block && problem.matrix.starts == other.matrix.starts &&
           problem.matrix.columns == other.matrix.columns &&
           std::ranges::equal(problem.fields, other.fields, {}, &Field::count, &Field::count);
  }

  void make_matrices() {
    solver.reset();
    make_matrix(matrix, problem, ranks);
    matrix_free.reset();
    if (problem.apply)
      make_matrix_free(matrix_free, problem, ranks);
    int count = 0;
    MPI_Comm_size(ranks, &count);
    for (Vector *vector : {&given, &found})
      check(count == 1 ? VecCreateSeqWithArray(ranks, problem.block, problem.rows, nullptr,
                                               vector->renew())
                       : VecCreateMPIWithArray(ranks, problem.block, problem.rows, PETSC_DETERMINE,
                                               nullptr, vector->renew()));
  }

  void make_solver() {
    solver.reset();
    check(PetscOptionsCreate(options.renew()));
    set_options(options, values);
    if (workspace > 0)
      set_options(options, {{"-mat_mumps_icntl_14", std::to_string(workspace)}});
    const UsingOptions in_force(options);
    check(KSPCreate(ranks, solver.renew()));
    set_operators();
    check(KSPSetFromOptions(solver));
    name_fields();
    anchor_subdomain();
  }

  void set_operators() {
    check(KSPSetOperators(solver, matrix_free ? matrix_free : matrix, matrix));
  }

  Tolerances tolerances_from(Tolerances tolerances) const {
    int iterations = clamped(tolerances.iterations);
    check(PetscOptionsGetReal(options, nullptr, "-ksp_rtol", &tolerances.relative, nullptr));
    check(PetscOptionsGetReal(options, nullptr, "-ksp_atol", &tolerances.absolute, nullptr));
    check(PetscOptionsGetInt(options, nullptr, "-ksp_max_it", &iterations, nullptr));
    tolerances.iterations = iterations;
    return tolerances;
  }

  /// So that `-pc_type fieldsplit` splits by unknown.
  void name_fields() {
    if (problem.fields.size() < 2 || !has_type(preconditioner(), PCFIELDSPLIT))
      return;
    int first = 0;
    check(MatGetOwnershipRange(matrix, &first, nullptr));
    for (const Field &field : problem.fields) {
      IndexSet rows;
      check(ISCreateStride(ranks, field.count, first + field.first, 1, rows.renew()));
      check(PCFieldSplitSetIS(preconditioner(), field.name.c_str(), rows));
    }
  }

  void anchor_subdomain() {
    if (!problem.subdomain)
      return;
    PC bddc = preconditioner();
    if (has_type<KSP>(solver, KSPFETIDP))
      check(KSPFETIDPGetInnerBDDC(solver, &bddc));
    const std::vector<int> &anchors = problem.subdomain->anchors;
    IndexSet rows;
    check(ISCreateGeneral(ranks, static_cast<int>(anchors.size()), anchors.data(),
                          PETSC_COPY_VALUES, rows.renew()));
    check(PCBDDCSetPrimalVerticesLocalIS(bddc, rows));
  }

  void set_up() {
    const UsingOptions in_force(options);
    check(KSPSetUp(solver));
    check(KSPSetUpOnBlocks(solver));
  }

  PC preconditioner() const {
    PC result = nullptr;
    check(KSPGetPC(solver, &result));
    return result;
  }

  /// The solver that iterates.
  KSP inner_solver() const {
    KSP inner = solver;
    if (has_type(inner, KSPFETIDP))
      check(KSPFETIDPGetInnerKSP(solver, &inner));
    return inner;
  }

  /// Null, unless the preconditioner is a factorisation by MUMPS.
  Mat mumps_factors() const {
    const PC pc = preconditioner();
    if (!has_type(pc, PCLU) && !has_type(pc, PCCHOLESKY))
      return nullptr;
    Mat factors = nullptr;
    MatSolverType library = nullptr;
    check(PCFactorGetMatrix(pc, &factors));
    check(MatFactorGetSolverType(factors, &library));
    return std::strcmp(library, MATSOLVERMUMPS) == 0 ? factors : nullptr;
  }

  MPI_Comm ranks;
  Problem problem; ///< Without its weights, which PETSc has.
  bool is_negated = false;
  OptionValues users_options, values;
  /// What MUMPS adds to its estimate of the space that it needs, in percent; 0 for its own choice.
  int workspace = 0;
  OptionSet options;
  Matrix matrix, matrix_free;
  Vector given, found;
  Handle<KSP, KSPDestroy> solver;
};

} // namespace

std::unique_ptr<Engine> make_engine(MPI_Comm ranks) { return std::make_unique<KspEngine>(ranks); }

} // namespace fusion::solve::petsc
