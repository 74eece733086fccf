#include "solve/multigrid/corrector.h"

#include <cmath>

namespace fusion::solve::multigrid {
namespace {

/// The stand-in is about as far from the operator, so a finer solve would gain nothing.
constexpr double rough_rtol = 0.1;
constexpr Index most_rough_iterations = 100;
constexpr std::size_t round_length = 20;

/// The combination of a Hessenberg matrix's columns that is nearest to a multiple of the first unit
/// vector. Givens rotations keep the matrix triangular.
class LeastSquares {
public:
  explicit LeastSquares(double norm) : goal{norm} {}

  std::size_t size() const { return columns.size(); }
  double residual() const { return std::abs(goal.back()); }

  /// False if the column depends on the others, and has been left out.
  bool add(std::vector<Number> column) {
    for (std::size_t row = 0; row < size(); ++row)
      rotate(column, row);
    const Number upper = column[size()], lower = column.back();
    const double length = std::hypot(std::abs(upper), std::abs(lower));
    if (!(length > 0))
      return false;
    rotations.emplace_back(upper / length, lower / length);
    goal.emplace_back();
    rotate(column, size());
    rotate(goal, size());
    columns.push_back(std::move(column));
    return true;
  }

  std::vector<Number> solution() const {
    std::vector<Number> parts(goal.begin(), goal.end() - 1);
    for (std::size_t last = size(); last-- > 0;) {
      parts[last] /= columns[last][last];
      for (std::size_t row = 0; row < last; ++row)
        parts[row] -= parts[last] * columns[last][row];
    }
    return parts;
  }

private:
  void rotate(std::vector<Number> &column, std::size_t row) const {
    const auto [cosine, sine] = rotations[row];
    const Number upper = column[row], lower = column[row + 1];
    column[row] = std::conj(cosine) * upper + std::conj(sine) * lower;
    column[row + 1] = cosine * lower - sine * upper;
  }

  std::vector<std::vector<Number>> columns;
  std::vector<std::pair<Number, Number>> rotations;
  std::vector<Number> goal;
};

} // namespace

Corrector::Corrector(Arena &arena, Worker &worker, const FullOperator &model)
    : arena(arena), worker(worker), space(model.space), x(space.vector(arena, model.depth())),
      b(space.vector(arena)), rough{} {
  basis.push_back(space.vector(arena));
  rough.rtol = rough_rtol;
  rough.accept_rounding_floor = true;
  rough.max_iterations = most_rough_iterations;
}

Outcome Corrector::solve(const FullOperator &full, Problem &compact, const Window &unknown,
                         const Window &right_side, const Settings &settings) {
  op = &full;
  stand_in = &compact;
  rough.krylov = settings.krylov;
  iterations = 0;
  most_iterations = settings.max_iterations;
  op->load(b, right_side);
  const double size = space.size(b);
  if (!std::isfinite(size))
    throw Failure{Failure::not_finite, "the right side is not finite", NAN};
  if (size == 0) {
    op->store(unknown, b);
    return {0, 0};
  }
  const double unit = normaliser(size);
  op->load(x, unknown);
  space.scale(b, b, unit);
  space.scale(x, x, unit);
  given_norm = space.norm(b);
  target = settings.rtol * given_norm;
  measure();
  if (!(norm <= given_norm)) {
    space.clear(x);
    measure();
  }

  bool is_stuck = false;
  while (norm > target && std::isfinite(norm) && !is_stuck && iterations < most_iterations) {
    const double before = norm, promised = run_round();
    measure();
    is_stuck = norm > target && promised < norm &&
               (settings.accept_rounding_floor || norm > stalled_rate * before) && is_at_floor();
  }
  space.scale(x, x, 1 / unit);
  op->store(unknown, x);
  if (!(norm <= target) && !(is_stuck && settings.accept_rounding_floor))
    throw unconverged(settings, iterations, is_stuck, norm / given_norm);
  if (!std::isfinite(space.size(x)))
    throw Failure{Failure::not_finite, "the solution is not finite", NAN};
  return {iterations, norm / given_norm};
}

void Corrector::measure() {
  space.scale(basis[0], b, 1);
  op->add_product(basis[0], x, -1);
  if (stand_in->singular)
    space.remove_mean(basis[0]);
  norm = space.norm(basis[0]);
}

double Corrector::run_round() {
  space.scale(basis[0], basis[0], 1 / norm);
  LeastSquares fit(norm);
  while (fit.residual() > std::max(target, deepest_round * norm) && fit.size() < round_length &&
         iterations < most_iterations) {
    ++iterations;
    if (!fit.add(extend(fit.size())))
      break;
  }
  const std::vector<Number> parts = fit.solution();
  for (std::size_t step = 0; step < parts.size(); ++step)
    space.add(x, directions[step], parts[step]);
  return fit.residual();
}

std::vector<Number> Corrector::extend(std::size_t step) {
  if (directions.size() == step) {
    directions.push_back(space.vector(arena, op->depth()));
    basis.push_back(space.vector(arena));
  }
  Rows<double> &next = basis[step + 1];
  op->turn(next, basis[step]);
  precondition(directions[step], next);
  space.clear(next);
  op->add_product(next, directions[step], 1);
  if (stand_in->singular)
    space.remove_mean(next);
  std::vector<Number> column;
  for (std::size_t earlier = 0; earlier <= step; ++earlier)
    space.add(next, basis[earlier], -column.emplace_back(space.dot(basis[earlier], next)));
  if (const double length = column.emplace_back(space.norm(next)).real(); length > 0)
    space.scale(next, next, 1 / length);
  return column;
}

void Corrector::precondition(Rows<double> &direction, const Rows<double> &turned) {
  space.clear(direction);
  try {
    for (int part = 0; part < space.parts; ++part)
      worker.solve(*stand_in, space.window(direction, part), space.window(turned, part), rough);
  } catch (const Failure &failure) {
    if (failure.kind != Failure::not_converged)
      throw;
    throw Failure{failure.kind, "its cycles do not converge", norm / given_norm};
  }
}

/// A round has been run, so the second vector of the basis is there to be used.
bool Corrector::is_at_floor() {
  op->multiply_by_diagonal(basis[1], x);
  return norm <= highest_floor * given_norm && norm <= floor_of_terms * space.norm(basis[1]);
}

} // namespace fusion::solve::multigrid
