#include "Frontend/Terms/Graph.h"

namespace fusion::frontend {
namespace {

using Kind = Node::Kind;

/// Bounds the recursion of everything that walks a term.
constexpr unsigned deepestTerm = 20'000;
constexpr std::size_t mostAxes = 1000;

auto identityOf(const Node &node) {
  return std::tie(node.kind, node.sort, node.dims, node.operands, node.axes, node.detail,
                  node.attribute, node.state, node.value, node.followsTarget, node.unpromoted);
}

std::optional<double> foldMap(MapKind kind, double left, double right) {
  switch (kind) {
  case MapKind::convert:
    return left;
  case MapKind::neg:
    return -left;
  case MapKind::add:
    return left + right;
  case MapKind::sub:
    return left - right;
  case MapKind::mul:
    return left * right;
  case MapKind::div:
    return left / right;
  default:
    return std::nullopt;
  }
}

std::optional<double> literalOf(const Node &node) {
  if (auto integer = dyn_cast_if_present<IntegerAttr>(node.attribute))
    return node.sort == Sort::Bool ? integer.getValue().getBoolValue() : integer.getInt();
  if (auto real = dyn_cast_if_present<FloatAttr>(node.attribute))
    return real.getValueAsDouble();
  if (node.kind != Kind::Map)
    return std::nullopt;
  std::optional<double> left = node.operands.front()->literal,
                        right = node.operands.back()->literal;
  return left && right ? foldMap(MapKind(node.detail), *left, *right) : std::nullopt;
}

void summarise(Node &node) {
  node.usesArrays = !node.dims.empty();
  node.usesFrozen = node.kind == Kind::Frozen;
  node.literal = literalOf(node);
  for (Term operand : node.operands) {
    if (node.kind != Kind::Frozen)
      node.reads |= operand->reads;
    node.usesFrozen |= operand->usesFrozen;
    node.usesArrays |= operand->usesArrays;
    node.depth = std::max(node.depth, operand->depth + 1);
  }
  if (node.kind == Kind::Load && node.state->role != field::Role::param) {
    node.reads.resize(node.state->number + 1);
    node.reads.set(node.state->number);
  }
}

} // namespace

const Axis *Graph::add(Axis axis) {
  if (axes.size() == mostAxes) {
    reporter.report(axis.place, tag::tooLarge,
                    "a spec may have at most " + std::to_string(mostAxes) + " axes");
    throw Exhausted();
  }
  axis.number = axes.size();
  return axesByName[axis.name] = &axes.emplace_back(axis);
}

State *Graph::add(State state) {
  state.number = states.size();
  return &states.emplace_back(std::move(state));
}

Term Graph::add(Node node, Place place) {
  reporter.spend(place);
  llvm::sort(node.dims, [&](Dim a, Dim b) { return axisOf(a)->number < axisOf(b)->number; });
  std::size_t hash = llvm::hash_combine(node.kind, node.detail, node.attribute, node.state,
                                        llvm::hash_combine_range(node.operands),
                                        llvm::hash_combine_range(node.axes));
  for (auto [key, other] : llvm::make_range(known.equal_range(hash)))
    if (identityOf(*other) == identityOf(node))
      return other;

  node.place = reporter.visible(place);
  summarise(node);
  if (node.dims.size() > field::maxRank)
    reporter.fail(place, tag::tooLarge,
                  "a value may have at most " + std::to_string(field::maxRank) + " axes",
                  {"this one has " + describe(node.dims)});
  if (node.depth > deepestTerm)
    reporter.fail(place, tag::tooLarge, "this formula is too long",
                  {"store a part of it in a field"});
  return known.emplace(hash, &nodes.emplace_back(std::move(node)))->second;
}

} // namespace fusion::frontend
