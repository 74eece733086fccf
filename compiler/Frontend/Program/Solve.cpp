// The `solve` statement. A method's form is checked here, and in `Misfits.h` whether it fits.
#include "Frontend/Program/Statements.h"
#include "Frontend/Terms/Affine.h"

namespace fusion::frontend {

using ast::Expr;
using field::Method;

/// The labelled arguments that a method takes.
static std::vector<std::string> labelsOf(Method method) {
  switch (method) {
  case Method::multigrid:
    return {"rtol", "max_iterations", "krylov"};
  case Method::lowrank:
    return {"eps", "rtol", "max_iterations"};
  case Method::bddc:
  case Method::fetidp:
    return {"rtol", "max_iterations"};
  default:
    return {};
  }
}

Value Statements::readSetting(const std::string &label, const Expr &given) {
  if (label == "krylov") {
    Value text = program.emit(reader.text(given));
    if (auto literal = text.getDefiningOp<field::TextOp>())
      choose(reporter, {given.place, literal.getValue().str()}, "Krylov method",
             {"cg", "gmres", "none"});
    return text;
  }
  Term value = reader.scalar(given, label == "max_iterations" ? Sort::Int : Sort::Real);
  Operations make = reader.at(given.place);
  Term positive = make.map(MapKind::gt, {value, make.integer(0)});
  field::CheckOp::create(program.body, program.at(given.place), program.emit(positive),
                         quote(label) + " must be positive");
  return program.emit(value);
}

ArrayAttr Statements::readKeptUnknowns(const ast::Solve &solve) {
  reader.expectArguments(*solve.method, 1, Reader::anyNumber);
  auto unknown = [&](const Expr &expr) -> Attribute {
    auto isLabel = [&](const ast::Equation &equation) {
      return &reader.field(equation.unknown) == &reader.field(expr.name());
    };
    if (expr.kind != Expr::Kind::Name || llvm::none_of(solve.equations, isLabel))
      reporter.fail(expr.place, tag::solve, "expected one of the unknowns of this solve");
    return FlatSymbolRefAttr::get(reader.field(expr.name()).state->name);
  };
  return program.body.getArrayAttr(Reader::each(solve.method->operands, unknown));
}

field::SolveOp Statements::createSolve(Place place, const ast::Solve &solve) {
  OpBuilder &builder = program.body;
  Method method = Method::automatic;
  SmallVector<Attribute> labels;
  SmallVector<Value> settings;
  ArrayAttr kept;
  if (solve.method)
    method =
        chooseCase(reporter, solve.method->name(), "method", Method::spectral, Method::response);
  if (method == Method::response) {
    kept = readKeptUnknowns(solve);
  } else if (solve.method) {
    const Expr &call = *solve.method;
    reader.expectArguments(call, 0, method == Method::petsc ? 1 : 0, labelsOf(method));
    for (const ast::Labelled &entry : call.labelled) {
      labels.push_back(builder.getStringAttr(entry.label.text));
      settings.push_back(readSetting(entry.label.text, *call.find(entry.label.text)));
    }
    for (const Expr &options : call.operands) {
      labels.push_back(builder.getStringAttr("options"));
      settings.push_back(program.emit(reader.text(options)));
    }
  }
  return field::SolveOp::create(builder, program.at(place), method, builder.getArrayAttr(labels),
                                settings, kept);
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
