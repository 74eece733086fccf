// The `solve` statement. A method's form is checked here, but not whether it fits the system.
#include "Frontend/Program/Statements.h"
#include "Frontend/Terms/Affine.h"

namespace fusion::frontend {

using ast::Expr;
using field::Method;

field::SolveOp Statements::createSolve(Place place, const ast::Solve &solve) {
  OpBuilder &builder = program.body;
  Method method = Method::automatic;
  Value rtol, iterations, options;
  ArrayAttr kept;
  if (solve.method) {
    const Expr &call = *solve.method;
    auto option = [&](std::string_view label, Sort sort) {
      const Expr *given = call.find(label);
      return given ? program.emit(reader.scalar(*given, sort)) : Value();
    };
    auto unknown = [&](const Expr &expr) -> Attribute {
      auto isLabel = [&](const ast::Equation &equation) {
        return &reader.field(equation.unknown) == &reader.field(expr.name());
      };
      if (expr.kind != Expr::Kind::Name || llvm::none_of(solve.equations, isLabel))
        reporter.fail(expr.place, tag::solve, "expected one of the unknowns of this solve");
      return FlatSymbolRefAttr::get(reader.field(expr.name()).state->name);
    };

    method = chooseCase(reporter, call.name(), "method", Method::spectral, Method::response);
    if (method == Method::multigrid) {
      reader.expectArguments(call, 0, 0, {"rtol", "max_iterations"});
      rtol = option("rtol", Sort::Real);
      iterations = option("max_iterations", Sort::Int);
    } else if (method == Method::petsc) {
      reader.expectArguments(call, 0, 1);
      options = call.operands.empty() ? Value() : program.emit(reader.text(call.operands.front()));
    } else if (method == Method::response) {
      reader.expectArguments(call, 1, Reader::anyNumber);
      kept = builder.getArrayAttr(Reader::each(call.operands, unknown));
    } else {
      reader.expectArguments(call, 0, 0);
    }
  }
  return field::SolveOp::create(builder, program.at(place), method, rtol, iterations, options,
                                kept);
}

void Statements::emit(Place place, const ast::Solve &solve) {
  if (solve.equations.empty())
    reporter.fail(place, tag::solve, "this 'solve' has no equation");
  field::SolveOp op;
  attempt([&] { op = createSolve(place, solve); });
  std::vector<Update> updates = Reader::each(solve.equations, [&](const ast::Equation &equation) {
    return readUpdate(equation.unknown, equation.residual, equation.where, "==");
  });
  auto unknowns = llvm::map_to_vector(updates, [](const Update &update) { return update.target; });
  for (std::size_t index = 0; index < updates.size(); ++index)
    attempt([&] {
      proveAffine(reporter, solve.equations[index].unknown.place, updates[index].value,
                  updates[index].where, unknowns);
    });
  if (!op)
    return;
  program.inside(op.getRegion(), [&] {
    Emitter emitter(program.session.graph, program.body);
    for (auto [equation, update] : llvm::zip(solve.equations, updates))
      emitUpdate<field::EquationOp>(emitter, equation.unknown.place, update);
  });
}

} // namespace fusion::frontend
