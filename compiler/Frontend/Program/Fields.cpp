#include "Frontend/Program/Fields.h"

#include "Frontend/Terms/Reach.h"

namespace fusion::frontend {

State *readField(const Reader &reader, const ast::Field &tree) {
  Reporter &reporter = reader.session.reporter;
  Graph &graph = reader.session.graph;
  State state{StringAttr::get(graph.context, tree.name.text), field::Role::field, Sort::Real,
              tree.name.place};
  if (tree.type) {
    constexpr std::array sorts = {Sort::Real, Sort::Complex, Sort::Int};
    state.sort = sorts.at(
        choose(reporter, *tree.type, "type of field", llvm::map_to_vector(sorts, wordFor)));
  }
  auto names = llvm::map_to_vector(tree.axes, [](const ast::Offset &one) { return one.axis; });
  Axes axes = reader.axes(names, true), staggered;
  for (const auto &[name, halves] : tree.axes) {
    if (halves == 0)
      continue;
    const Axis *axis = staggered.emplace_back(reader.axis(name));
    if (halves != 1)
      reporter.fail(name.place, tag::shift,
                    "expected " + quote(name.text) + " or " + quote(name.text + "+1/2"),
                    {"a field lies at whole points or at half points"});
    if (!axis->hasHalfPoints())
      reporter.fail(name.place, tag::axisKind, axis->described() + " has no half points",
                    {"only periodic, nodes and cells axes have them"});
  }
  if (axes.size() > field::maxRank)
    reporter.fail(state.place, tag::tooLarge,
                  "a field may have at most " + std::to_string(field::maxRank) + " axes");
  for (const Axis *axis : axes)
    state.dims.push_back(
        {axis->name, llvm::is_contained(staggered, axis) ? Points::Half : Points::Whole});
  state.mayLackRules = reporter.doubts.allNames || reporter.doubts.rules.contains(tree.name.text);
  return graph.add(std::move(state));
}

static void checkRule(Reporter &reporter, Place place, const Field &target, const Rule &rule) {
  const State &state = *target.state;
  const Axis *axis = rule.axis;
  if (!field::pointsAlong(state.dims, axis->name))
    reporter.fail(place, tag::boundary, state.quoted() + " has no axis " + axis->quoted(),
                  {{state.place, "it is declared over " + describe(state.dims)}});
  if (auto known = target.givens.find(axis); known != target.givens.end())
    reporter.fail(place, tag::duplicate,
                  state.quoted() + " already has a rule along " + axis->quoted(),
                  {{known->second.front().call->place, "that rule is here"},
                   "one declaration gives both ends: '= LOW, HIGH'"});
  if (axis->wraps())
    reporter.fail(place, tag::boundary, axis->described() + " takes no rule",
                  {{axis->place, "it has no ends; for walls, declare it with 'nodes' or 'cells'"}});
  if (!axis->hasWalls() && llvm::count(rule.kinds, RuleKind::value) != 2)
    reporter.fail(place, tag::boundary, axis->described() + " takes only the rule 'value'",
                  {{axis->place, "it has no walls"}});
}

void addRules(const Reader &reader, Field &target, const ast::Boundary &tree) {
  Reporter &reporter = reader.session.reporter;
  std::vector<RuleKind> kinds = Reader::each(tree.rules, [&](const ast::Expr &call) {
    RuleKind kind = chooseCase(reporter, call.name(), "rule", RuleKind::dirichlet, RuleKind::value);
    reader.expectArguments(call, 1, 1);
    return kind;
  });
  if (tree.axes.empty())
    reporter.fail(tree.field.place, tag::boundary, "a rule needs at least one axis");
  State &state = *target.state;
  Reader::each(reader.axes(tree.axes, true), [&](const Axis *axis) {
    Rule rule{axis, {kinds.front(), kinds.back()}};
    checkRule(reporter, tree.field.place, target, rule);
    target.givens[axis] = {{&tree.rules.front(), reader.scope}, {&tree.rules.back(), reader.scope}};
    state.rules.push_back(rule);
    return true;
  });
  llvm::sort(state.rules, [&](const Rule &left, const Rule &right) {
    return std::ranges::find(state.dims, left.axis->name, &Dim::axis) <
           std::ranges::find(state.dims, right.axis->name, &Dim::axis);
  });
}

void emitFirstValue(Program &program, const Reader &reader, const State &state,
                    const ast::Expr &first) {
  Term term = reader.at(state.place).conform(reader.number(first), state, "the first value");
  proveInside(program.session.graph, state.place, term, state.dims);
  program.store(&state, program.emit(term), state.place);
}

} // namespace fusion::frontend
