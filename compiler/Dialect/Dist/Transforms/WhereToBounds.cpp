#include "Dialect/Dist/Axes.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_WHERETOBOUNDS
#include "Dialect/Dist/Passes.h.inc"

namespace {

using field::MapKind;

/// The indices `begin <= i < end` along one axis. A null bound is no bound.
struct Range {
  StringAttr axis;
  Value begin, end;
};

/// The points that lie in all of some ranges.
struct Box {
  SmallVector<Range, 2> ranges;
  bool interior = true; ///< Every range is from `interior`, and so leaves out just a rim.
};

Value withoutBroadcast(Value value) {
  while (auto broadcast = value.getDefiningOp<field::BroadcastOp>())
    value = broadcast.getInput();
  return value;
}

field::MapOp asMap(Value value, MapKind kind) {
  auto map = withoutBroadcast(value).getDefiningOp<field::MapOp>();
  return map && map.getKind() == kind ? map : nullptr;
}

/// The terms that a chain of `and`s, or of `or`s, joins.
SmallVector<Value> termsOf(Value value, MapKind joiner) {
  SetVector<Value> all;
  all.insert(withoutBroadcast(value));
  SmallVector<Value> terms;
  for (size_t next = 0; next < all.size(); ++next) {
    field::MapOp map = asMap(all[next], joiner);
    if (!map || field::dimsOf(map).empty()) {
      terms.push_back(all[next]);
      continue;
    }
    for (Value input : map.getInputs())
      all.insert(withoutBroadcast(input));
  }
  return terms;
}

MapKind mirrored(MapKind comparison) {
  using enum MapKind;
  const std::map<MapKind, MapKind> mirrors = {{lt, gt}, {le, ge}, {gt, lt}, {ge, le}, {eq, eq}};
  return mirrors.at(comparison);
}

/// Reads conditions as boxes, making the scalar ops that compute their bounds. Ops made for a
/// condition that turns out to be no box are dead.
class BoxReader {
public:
  explicit BoxReader(field::StoreOp store) : builder(store), loc(store.getLoc()) {}

  /// The box in which a condition has the given truth, if that is one.
  std::optional<Box> read(Value condition, bool truth, int depth = 0) {
    constexpr int deepest = 6;
    Box box;
    for (Value term : termsOf(condition, truth ? MapKind::logical_and : MapKind::logical_or)) {
      std::optional<Box> part;
      if (field::MapOp negation = asMap(term, MapKind::logical_not); negation && depth < deepest)
        part = read(negation.getInputs()[0], !truth, depth + 1);
      else if (std::optional<Range> range = rangeOf(term))
        part = boxOf(*range, truth, isa<field::InteriorOp>(term.getDefiningOp()));
      if (!part)
        return std::nullopt;
      box.ranges.append(part->ranges);
      box.interior &= part->interior;
    }
    return box;
  }

  /// Appends a begin and an end for each of `order`.
  void appendBounds(const Box &box, ArrayAttr order, SmallVector<Value> &bounds) {
    for (auto axis : order.getAsRange<StringAttr>()) {
      Value begin, end;
      for (const Range &range : box.ranges) {
        if (range.axis == axis && range.begin)
          begin = begin ? map(MapKind::max, begin, range.begin) : range.begin;
        if (range.axis == axis && range.end)
          end = end ? map(MapKind::min, end, range.end) : range.end;
      }
      bounds.append({begin ? begin : constant(-unbounded), end ? end : constant(unbounded)});
    }
  }

  OpBuilder builder;
  Location loc;

private:
  Value constant(int64_t value) { return createIndexConstant(builder, loc, value); }
  Value map(MapKind kind, Value left, Value right) {
    return field::createMap(builder, loc, kind, {left, right});
  }

  /// The complement of a range is a box only if the range is open at one end.
  static std::optional<Box> boxOf(const Range &range, bool truth, bool interior) {
    if (truth)
      return Box{{range}, interior};
    if (range.begin && range.end)
      return std::nullopt;
    return Box{{{range.axis, range.end, range.begin}}, false};
  }

  std::optional<Range> rangeOf(Value term) {
    if (field::dimsOf(term).size() != 1)
      return std::nullopt;
    Dim dim = field::dimsOf(term)[0];
    if (auto interior = term.getDefiningOp<field::InteriorOp>())
      return Range{dim.axis, interior.getLow(),
                   map(MapKind::sub, createCount(builder, loc, dim), interior.getHigh())};
    using enum MapKind;
    auto compare = term.getDefiningOp<field::MapOp>();
    if (!compare || !llvm::is_contained({lt, le, gt, ge, eq}, compare.getKind()))
      return std::nullopt;
    Value left = compare.getInputs()[0], right = compare.getInputs()[1];
    MapKind comparison = compare.getKind();
    if (field::dimsOf(left).empty()) {
      std::swap(left, right);
      comparison = mirrored(comparison);
    }
    auto profile = left.getDefiningOp<field::ProfileOp>();
    if (!profile || !field::dimsOf(right).empty())
      return std::nullopt;
    if (profile.getKind() == field::Profile::index)
      return indexRange(dim, comparison, right);
    if (profile.getKind() == field::Profile::coordinate)
      return coordinateRange(dim, comparison, right);
    return std::nullopt;
  }

  Range indexRange(Dim dim, MapKind comparison, Value index) {
    using enum MapKind;
    Value next = map(add, map(min, index, constant(unbounded)), constant(1));
    if (comparison == eq)
      return {dim.axis, index, next};
    if (comparison == lt || comparison == le)
      return {dim.axis, nullptr, comparison == lt ? index : next};
    return {dim.axis, comparison == ge ? index : next, nullptr};
  }

  /// Coordinates ascend, so counting them gives the bounds.
  Range coordinateRange(Dim dim, MapKind comparison, Value position) {
    using enum MapKind;
    auto count = [&](MapKind kind) -> Value {
      return CountWhereOp::create(builder, loc, builder.getI64Type(), dim.axis.getValue(),
                                  dim.points == Points::Half, kind, position);
    };
    auto from = [&](MapKind kind) { return map(sub, createCount(builder, loc, dim), count(kind)); };
    if (comparison == eq)
      return {dim.axis, from(ge), count(le)};
    if (comparison == lt || comparison == le)
      return {dim.axis, nullptr, count(comparison)};
    return {dim.axis, from(comparison), nullptr};
  }
};

/// Notes the literal widths of an `interior` term. Gives false for any other term.
bool noteInsets(Value term, ArrayAttr order, MutableArrayRef<int64_t> insets) {
  auto interior = term.getDefiningOp<field::InteriorOp>();
  APInt low, high;
  if (!interior || !matchPattern(interior.getLow(), m_ConstantInt(&low)) ||
      !matchPattern(interior.getHigh(), m_ConstantInt(&high)))
    return false;
  size_t position = llvm::find(order, field::dimsOf(term)[0].axis) - order.begin();
  for (auto [side, width] : llvm::enumerate(std::array{low.getSExtValue(), high.getSExtValue()}))
    insets[2 * position + side] =
        std::max(insets[2 * position + side], std::min(width, unbounded / 4));
  return true;
}

SmallVector<int64_t> wallInsets(field::StateOp state, const Axes &axes) {
  SmallVector<int64_t> insets;
  ArrayRef<Dim> dims = field::dimsOf(state.getType());
  for (auto axis : state.getOrder().getAsRange<StringAttr>()) {
    auto [low, high] = axes.dirichletWalls(dims[positionOf(dims, axis)], state.getRules());
    insets.append({low, high});
  }
  return insets;
}

void convert(field::StoreOp store, field::StateOp state, const Axes &axes) {
  BoxReader reader(store);
  Box kept;
  SmallVector<Box> holes;
  SmallVector<int64_t> insets(2 * state.getOrder().size());
  bool literal = true;
  Value rest;
  for (Value term : termsOf(store.getWhere(), MapKind::logical_and)) {
    if (std::optional<Box> box = reader.read(term, true)) {
      kept.ranges.append(box->ranges);
      kept.interior &= box->interior;
      literal &= noteInsets(term, state.getOrder(), insets);
    } else if (std::optional<Box> hole = reader.read(term, false)) {
      holes.push_back(*hole);
    } else {
      rest = rest ? field::createMap(reader.builder, reader.loc, MapKind::logical_and, {rest, term})
                  : term;
      if (!field::dimsOf(term).empty())
        explain(store, "part of 'where' is tested at each point: it is not a range of an axis");
    }
  }
  if (kept.ranges.empty() && holes.empty())
    return;

  SmallVector<Value> bounds;
  reader.appendBounds(kept, state.getOrder(), bounds);
  for (const Box &hole : holes)
    reader.appendBounds(hole, state.getOrder(), bounds);
  Exclusion exclusion = Exclusion::any;
  if (holes.empty() && kept.interior)
    exclusion = literal && insets == wallInsets(state, axes) ? Exclusion::walls : Exclusion::rim;
  if (exclusion != Exclusion::walls)
    explain(store, "'where' became loop bounds");
  Type type = field::valueType(reader.builder.getI1Type(), field::dimsOf(state.getType()));
  store.getWhereMutable().assign(
      WithinOp::create(reader.builder, reader.loc, type, bounds, rest, insets, exclusion));
}

struct WhereToBounds : impl::WhereToBoundsBase<WhereToBounds> {
  void runOnOperation() override {
    Axes axes(getOperation());
    SymbolTable symbols(getOperation());
    getOperation().walk([&](field::StoreOp store) {
      if (store.getWhere() && !field::dimsOf(store.getWhere()).empty())
        convert(store, symbols.lookup<field::StateOp>(store.getState()), axes);
    });
  }
};

} // namespace
} // namespace fusion::dist
