#include "solve/petsc/plugin/matrices.h"

#include <algorithm>
#include <cmath>

namespace fusion::solve::petsc {
namespace {

void make_assembled(Matrix &matrix, const SparseRows &rows, int block, MPI_Comm ranks) {
  check(MatCreate(ranks, matrix.renew()));
  check(MatSetSizes(matrix, rows.size(), rows.size(), PETSC_DETERMINE, PETSC_DETERMINE));
  check(MatSetBlockSize(matrix, block));
  check(MatSetType(matrix, MATAIJ));
  // Only the one for the matrix's type acts.
  for (const auto fill : {MatSeqAIJSetPreallocationCSR, MatMPIAIJSetPreallocationCSR})
    check(fill(matrix, rows.starts.data(), rows.columns.data(), rows.weights.data()));
}

void assemble(Mat matrix) {
  check(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

void make_unassembled(Matrix &matrix, const Problem &problem, MPI_Comm ranks) {
  const std::vector<int> &nodes = problem.subdomain->nodes;
  Handle<ISLocalToGlobalMapping, ISLocalToGlobalMappingDestroy> numbers;
  check(ISLocalToGlobalMappingCreate(ranks, 1, static_cast<int>(nodes.size()), nodes.data(),
                                     PETSC_COPY_VALUES, numbers.renew()));
  check(MatCreateIS(ranks, 1, problem.rows, problem.rows, PETSC_DETERMINE, PETSC_DETERMINE, numbers,
                    numbers, matrix.renew()));
  Matrix own;
  make_assembled(own, problem.matrix, 1, PETSC_COMM_SELF);
  check(MatISSetLocalMat(matrix, own));
  assemble(matrix);
}

PetscErrorCode multiply(Mat matrix, Vec vector, Vec product) {
  Problem *problem = nullptr;
  const double *given = nullptr;
  double *made = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(matrix, static_cast<void *>(&problem)));
  PetscCall(VecGetArrayRead(vector, &given));
  PetscCall(VecGetArrayWrite(product, &made));
  problem->apply(given, made);
  PetscCall(VecRestoreArrayWrite(product, &made));
  PetscCall(VecRestoreArrayRead(vector, &given));
  PetscFunctionReturn(PetscErrorCode{});
}

/// A row of a matrix, while it is lent.
struct LentRow {
  LentRow(Mat matrix, int row) : matrix(matrix), row(row) {
    check(MatGetRow(matrix, row, &count, &columns, &weights));
  }
  LentRow(const LentRow &) = delete;
  LentRow &operator=(const LentRow &) = delete;
  ~LentRow() { static_cast<void>(MatRestoreRow(matrix, row, &count, &columns, &weights)); }

  bool resembles(const LentRow &other) const {
    constexpr double rounding = 1e-14;
    bool same = count == other.count;
    for (int i = 0; same && i < count; ++i)
      same = columns[i] == other.columns[i] &&
             std::abs(weights[i] - other.weights[i]) <= rounding * std::abs(weights[i]);
    return same;
  }

  Mat matrix;
  int row, count = 0;
  const int *columns = nullptr;
  const double *weights = nullptr;
};

bool own_rows_are_symmetric(Mat matrix) {
  Matrix transpose;
  check(MatTranspose(matrix, MAT_INITIAL_MATRIX, transpose.renew()));
  int first = 0, end = 0;
  check(MatGetOwnershipRange(matrix, &first, &end));
  for (int row = first; row < end; ++row)
    if (!LentRow(matrix, row).resembles(LentRow(transpose, row)))
      return false;
  return true;
}

} // namespace

void make_matrix(Matrix &matrix, const Problem &problem, MPI_Comm ranks) {
  if (problem.subdomain)
    make_unassembled(matrix, problem, ranks);
  else
    make_assembled(matrix, problem.matrix, problem.block, ranks);
}

void refill(Mat matrix, const SparseRows &rows) {
  int first = 0;
  check(MatGetOwnershipRange(matrix, &first, nullptr));
  for (int row = 0; row < rows.size(); ++row) {
    const int start = rows.starts[row], global = first + row;
    check(MatSetValues(matrix, 1, &global, rows.starts[row + 1] - start, &rows.columns[start],
                       &rows.weights[start], INSERT_VALUES));
  }
  assemble(matrix);
}

void make_matrix_free(Matrix &matrix, Problem &problem, MPI_Comm ranks) {
  check(MatCreateShell(ranks, problem.rows, problem.rows, PETSC_DETERMINE, PETSC_DETERMINE,
                       &problem, matrix.renew()));
  check(MatShellSetOperation(matrix, MATOP_MULT, reinterpret_cast<void (*)()>(multiply)));
}

bool make_positive(Problem &problem, MPI_Comm ranks) {
  SparseRows &rows = problem.matrix;
  int end = 0;
  MPI_Scan(&problem.rows, &end, 1, MPI_INT, MPI_SUM, ranks);
  bool negative = !problem.subdomain;
  for (int row = 0; negative && row < rows.size(); ++row)
    for (int i = rows.starts[row]; i < rows.starts[row + 1]; ++i)
      negative &= rows.columns[i] != end - problem.rows + row || rows.weights[i] < 0;
  if (!on_all_ranks(negative, ranks))
    return false;
  for (double &weight : rows.weights)
    weight = -weight;
  if (problem.apply)
    problem.apply = [apply = problem.apply, count = problem.rows](const double *in, double *out) {
      apply(in, out);
      std::transform(out, out + count, out, std::negate());
    };
  return true;
}

bool is_symmetric(Mat matrix, MPI_Comm ranks) {
  PetscBool is_unassembled = PETSC_FALSE;
  check(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(matrix), MATIS, &is_unassembled));
  Mat examined = matrix;
  if (is_unassembled)
    check(MatISGetLocalMat(matrix, &examined));
  const bool symmetric = on_all_ranks(own_rows_are_symmetric(examined), ranks);
  if (is_unassembled)
    check(MatISRestoreLocalMat(matrix, &examined));
  return symmetric;
}

bool has_zero_on_diagonal(Mat matrix) {
  Vector diagonal;
  double least = 0;
  check(MatCreateVecs(matrix, diagonal.renew(), nullptr));
  check(MatGetDiagonal(matrix, diagonal));
  check(VecAbs(diagonal));
  check(VecMin(diagonal, nullptr, &least));
  return least == 0;
}

} // namespace fusion::solve::petsc
