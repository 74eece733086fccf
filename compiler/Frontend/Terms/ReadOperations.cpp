// `read`, and how it takes the type of the field that it reaches.
#include "Frontend/Terms/Operations.h"

namespace fusion::frontend {

static bool isScalarInt(Term term) { return term->dims.empty() && term->sort <= Sort::Int; }

Term Operations::read(Dataset dataset, const Axes &axes, Term record) const {
  Node node{Kind::Read, dataset.sort.value_or(Sort::Real), {}, {dataset.path, dataset.name}, axes};
  node.followsTarget = !dataset.sort;
  if (record)
    node.operands.push_back(widen(record, Sort::Int));
  for (const Axis *axis : axes)
    node.dims.push_back({axis->name, Points::Either});
  return add(node);
}

Term Operations::readAt(Dataset dataset, ArrayRef<StringRef> scales,
                        ArrayRef<Term> positions) const {
  // Only the file can tell whether `record:` chooses a record or is a position on a scale.
  Term record = nullptr;
  for (auto [scale, position] : llvm::zip(scales, positions))
    if (scale == "record" && isScalarInt(position))
      record = widen(position, Sort::Int);
  if (dataset.sort == Sort::Int && record && scales.size() == 1)
    return read(dataset, {}, record);
  if (dataset.sort == Sort::Int)
    fail(tag::type, "ints cannot be read at positions",
         {"read them along axes, or write 'round(read(...))'"});
  Node node{Kind::ReadAt,
            dataset.sort.value_or(Sort::Real),
            mergeAll({}, positions),
            {dataset.path, dataset.name}};
  node.followsTarget = !dataset.sort;
  node.operands.append(asPositions(positions));
  if (record)
    node.operands.push_back(record);
  node.attribute = Builder(graph.context).getStrArrayAttr(scales);
  return add(node);
}

Term Operations::addMap(Node node, ArrayRef<Term> operands) const {
  constexpr std::array arithmetic = {MapKind::add, MapKind::sub, MapKind::mul,
                                     MapKind::div, MapKind::neg, MapKind::select};
  Term last = operands.back();
  bool isArithmetic =
      llvm::is_contained(arithmetic, MapKind(node.detail)) ||
      (node.isMap(MapKind::pow) && last->kind == Kind::Constant && last->sort == Sort::Int);
  if (isArithmetic && llvm::any_of(operands, [](Term term) { return term->followsTarget; })) {
    node.followsTarget = true;
    node.unpromoted.assign(operands.begin(), operands.end());
  }
  return add(node);
}

Term Operations::residual(Term left, Term right) const {
  Node node = *map(MapKind::sub, {left, right});
  node.followsTarget = false;
  node.unpromoted.clear();
  return add(node);
}

Term Operations::readingAs(Sort sort, Term term, DenseMap<Term, Term> &done) const {
  if (!term->followsTarget || sort == Sort::Real)
    return term;
  if (Term known = done.lookup(term))
    return known;
  Operations make(graph, term->place);
  Term result = term;
  if (term->kind == Kind::Map) {
    auto operands = llvm::map_to_vector(
        term->unpromoted, [&](Term operand) { return readingAs(sort, operand, done); });
    result = term->isMap(MapKind::select) ? make.select(operands[0], operands[1], operands[2])
                                          : make.map(MapKind(term->detail), operands);
  } else if (term->kind == Kind::Read || sort == Sort::Complex) {
    Node node = *term;
    node.sort = sort;
    node.followsTarget = false;
    result = make.add(node);
  } else if (term->operands.size() == 4 && term->operands.back()->sort == Sort::Int) {
    // Its only label is `record:`, so there is nothing to interpolate.
    result = make.read({term->operands[0], term->operands[1], sort}, {}, term->operands.back());
  }
  if (!result->name)
    result->name = term->name;
  return done[term] = result;
}

} // namespace fusion::frontend
