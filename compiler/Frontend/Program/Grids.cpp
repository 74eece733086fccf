// Extents that literals decide are checked here. The runtime checks those that params decide.
#include "Frontend/Program/Grids.h"

namespace fusion::frontend {
namespace {

using ast::Expr;

const Axis *declare(Program &program, const Axis &axis, ArrayRef<Term> extent) {
  Graph &graph = program.session.graph;
  Location loc = program.at(axis.place);
  field::AxisOp::create(program.symbols, loc, axis.name.getValue(), axis.kind,
                        axis.partner ? axis.partner->name : StringAttr());
  Emitter emitter(graph, program.declarations);
  auto values = llvm::map_to_vector(extent, [&](Term term) { return emitter(term); });
  field::DefineAxisOp::create(program.declarations, loc, axis.name, values);
  return graph.add(axis);
}

void requirePeriodic(Reporter &reporter, Place place, const Axis *base) {
  if (!base->wraps())
    reporter.fail(place, tag::axisKind, base->described() + " is not periodic, so it has no modes",
                  {{base->place, "it is declared here"}});
}

SmallVector<Term> readModes(const Reader &reader, const Expr &call, Axis &axis) {
  Reporter &reporter = reader.session.reporter;
  reader.expectArguments(call, 1, 1, {"max"});
  axis.partner = reader.axis(call.operands.front());
  requirePeriodic(reporter, call.operands.front().place, axis.partner);
  const Expr *given = call.find("max");
  if (!given)
    return {};
  Term most = reader.fixed(*given, Sort::Int);
  std::optional<double> size = axis.partner->size;
  if (most->literal && (*most->literal < 0 || (size && 2 * *most->literal >= *size)))
    reporter.fail(given->place, tag::badValue,
                  "'max' must be at least 0, and less than half the size of " +
                      axis.partner->quoted());
  return {most};
}

void readTwist(const Reader &reader, const Expr &partner, const Expr &shift, Axis &axis) {
  Reporter &reporter = reader.session.reporter;
  axis.partner = reader.axis(partner);
  if (axis.partner->wraps())
    reporter.fail(partner.place, tag::axisKind,
                  axis.partner->described() + " has no ends, so a chain could not end");
  axis.twist = reader.at(shift.place).asInt(reader.number(shift), "the shift");
  if (axis.twist->has(axis.partner) || !axis.twist->isFixed())
    reporter.fail(shift.place, tag::notFixed,
                  "the shift may use only params, and axes other than " + axis.partner->quoted());
}

SmallVector<Term> readExtent(const Reader &reader, const Expr &call, Axis &axis) {
  Reporter &reporter = reader.session.reporter;
  bool hasEnds = axis.isUniform() || axis.kind == AxisKind::gauss_legendre;
  std::size_t count = hasEnds ? 3 : 1, extra = axis.kind == AxisKind::linked ? 2 : 0;
  reader.expectArguments(call, count + extra, count + extra);
  const Expr &sizeTree = call.operands[count - 1];
  std::vector<Term> extent =
      Reader::each(ArrayRef(call.operands).take_front(count), [&](const Expr &expr) {
        return reader.fixed(expr, &expr == &sizeTree ? Sort::Int : Sort::Real);
      });

  axis.size = extent.back()->literal;
  unsigned least = axis.kind == AxisKind::nodes ? 2 : 1;
  if (axis.size && *axis.size < least)
    reporter.fail(sizeTree.place, tag::badValue,
                  axis.described() + " needs at least " + counted(least, "point"));
  if (hasEnds) {
    axis.a = extent[0];
    axis.b = extent[1];
    std::optional<double> a = axis.a->literal, b = axis.b->literal;
    if (a && b && (*a >= *b || !std::isfinite(*b - *a)))
      reporter.fail(call.place, tag::badValue, axis.quoted() + " needs finite ends with a < b",
                    {"the arguments are " + quote(call.text + "(a, b, n)")});
  }
  if (extra > 0)
    readTwist(reader, call.operands[3], call.operands[4], axis);
  return {extent.begin(), extent.end()};
}

} // namespace

const Axis *declareAxis(Program &program, const Reader &reader, const ast::Name &name,
                        const Expr &call) {
  Axis axis{program.symbols.getStringAttr(name.text),
            chooseCase(program.session.reporter, call.name(), "kind of axis", AxisKind::periodic,
                       AxisKind::half_modes),
            name.place};
  SmallVector<Term> extent =
      axis.isModes() ? readModes(reader, call, axis) : readExtent(reader, call, axis);
  return declare(program, axis, extent);
}

const Axis *declareFilterModes(Program &program, const ast::Name &name, const Axis *base) {
  requirePeriodic(program.session.reporter, name.place, base);
  Axis axis{program.symbols.getStringAttr(name.text), AxisKind::modes, name.place};
  axis.partner = base;
  return declare(program, axis, {});
}

} // namespace fusion::frontend
