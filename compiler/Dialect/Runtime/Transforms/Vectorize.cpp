#include "Dialect/Runtime/Calls.h"
#include "Dialect/Runtime/Passes.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace fusion::rt {

#define GEN_PASS_DEF_VECTORIZE
#include "Dialect/Runtime/Passes.h.inc"

namespace {

/// How many ops must run on vectors to pay for one that is done lane by lane.
constexpr int64_t opsPerScalarised = 4;
constexpr int64_t opsInWideCall = 32;

bool isWide(Operation *op) {
  auto call = dyn_cast<CallOp>(op);
  return call && call.getWide();
}

/// A loop's name is that of its index, which the ops made for it should not take.
Location unnamed(Location loc) {
  auto name = dyn_cast<NameLoc>(loc);
  return name ? name.getChildLoc() : loc;
}

/// How the values of a loop of points change from one point to the next.
class Shapes {
public:
  explicit Shapes(scf::ForOp loop) {
    consecutive.insert(loop.getInductionVar());
    varying.insert_range(loop.getBody()->getArguments());
    for (Operation &op : loop.getBody()->without_terminator()) {
      if (llvm::none_of(op.getOperands(), [&](Value operand) { return varies(operand); }))
        continue;
      varying.insert_range(op.getResults());
      auto movesBy = [&](unsigned moved) {
        return isConsecutive(op.getOperand(moved)) && !varies(op.getOperand(1 - moved));
      };
      if ((isa<arith::AddIOp, arith::SubIOp>(op) && movesBy(0)) ||
          (isa<arith::AddIOp>(op) && movesBy(1)))
        consecutive.insert(op.getResult(0));
      else if (isWide(&op))
        vectorised += opsInWideCall;
      else
        ++(needsLanes(&op) ? scalarised : vectorised);
    }
    for (Operation &op : *loop.getBody())
      noteTypes(&op);
  }

  bool varies(Value value) const { return varying.contains(value); }
  bool isConsecutive(Value value) const { return consecutive.contains(value); }

  /// Whether a varying op has no vector form.
  bool needsLanes(Operation *op) const {
    if (auto load = dyn_cast<LoadOp>(op))
      return !isConsecutive(load.getIndex());
    return !isa<StoreOp, TallyOp>(op) && !isWide(op) &&
           !isa<arith::ArithDialect, math::MathDialect>(op->getDialect());
  }

  bool isAllVectors() const { return scalarised == 0; }
  bool isAllSingle() const { return singles > 0 && doubles == 0 && isAllVectors(); }
  bool worthVectors() const { return vectorised >= opsPerScalarised * scalarised; }

private:
  /// Counts the operands that would be vectors, but for masks.
  void noteTypes(Operation *op) {
    ValueRange data = op->getOperands();
    if (auto store = dyn_cast<StoreOp>(op))
      data = store.getParts();
    else if (isa<LoadOp>(op) || llvm::any_of(op->getResults(), [&](Value result) {
               return !varies(result) || isConsecutive(result);
             }))
      return;
    for (Type type : data.getTypes())
      if (!type.isInteger(1))
        ++(type.isF32() ? singles : doubles);
  }

  DenseSet<Value> varying, consecutive;
  int64_t vectorised = 0, scalarised = 0, singles = 0, doubles = 0;
};

/// Fills the body of a vector loop from that of a scalar one.
class Widener {
public:
  /// `point` is that of the first lane.
  Widener(scf::ForOp scalar, scf::ForOp wide, Value point, const Shapes &shapes, unsigned lanes)
      : shapes(shapes), lanes(lanes), loc(unnamed(scalar.getLoc())), outside(wide), builder(wide) {
    builder.setInsertionPointAfterValue(point);
    firsts.map(scalar.getInductionVar(), point);
    vectors.map(scalar.getRegionIterArgs(), wide.getRegionIterArgs());
  }

  /// If a `first` and a `last` point are given, those between have been computed already, and must
  /// not be again.
  void fillFrom(scf::ForOp scalar, Value first = {}, Value last = {}) {
    auto isUpdate = [](LoadOp load) { return load.getPointer().getType().getWritable(); };
    bool repeatable = scalar.getYieldedValues().empty() && scalar.getOps<TallyOp>().empty() &&
                      llvm::none_of(scalar.getBody()->getOps<LoadOp>(), isUpdate);
    overlaps = first != nullptr;
    if (overlaps && !repeatable) {
      auto mask = cast<VectorType>(wide(builder.getI1Type()));
      fresh = createPureCall(builder, named("fresh", loc), mask,
                             "simd::lanes_outside<" + spellingOf(mask, shapes.isAllSingle()) + ">",
                             {firsts.lookup(scalar.getInductionVar()), first, last});
    }
    for (Operation &op : scalar.getBody()->without_terminator())
      widen(&op);
    SmallVector<Value> totals = vectorsOf(scalar.getYieldedValues());
    for (auto [total, old] : llvm::zip(totals, scalar.getRegionIterArgs()))
      total = fresh ? arith::SelectOp::create(builder, loc, fresh, total, vectorOf(old)) : total;
    if (!totals.empty())
      scf::YieldOp::create(builder, loc, totals);
  }

private:
  Type wide(Type scalar) const { return VectorType::get({lanes}, scalar); }

  Value constant(int64_t value) {
    return arith::ConstantOp::create(outside, loc, outside.getI64IntegerAttr(value));
  }

  Value vectorOf(Value value) {
    if (Value known = vectors.lookupOrNull(value))
      return known;
    Value first = firsts.lookupOrDefault(value);
    OpBuilder &place = first.getParentBlock() == builder.getBlock() ? builder : outside;
    Value result = vector::BroadcastOp::create(place, loc, wide(value.getType()), first);
    if (shapes.isConsecutive(value)) {
      auto steps = llvm::map_to_vector(llvm::seq(lanes), [&](unsigned i) { return constant(i); });
      result = arith::AddIOp::create(
          builder, loc, result,
          vector::FromElementsOp::create(outside, loc, result.getType(), steps));
    }
    vectors.map(value, result);
    return result;
  }

  SmallVector<Value> vectorsOf(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return vectorOf(value); });
  }

  Value laneOf(Value value, unsigned lane) {
    if (!shapes.varies(value))
      return firsts.lookupOrDefault(value);
    if (Value known = laneValues.lookup({value, lane}))
      return known;
    return vector::ExtractOp::create(builder, loc, vectorOf(value), lane);
  }

  void scalarise(Operation *op) {
    Value result = op->getResult(0);
    SmallVector<Value> parts;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      IRMapping operands;
      for (Value operand : op->getOperands())
        operands.map(operand, laneOf(operand, lane));
      parts.push_back(builder.clone(*op, operands)->getResult(0));
      laneValues[{result, lane}] = parts.back();
    }
    // A complex value exists only on its way into a call or out of one.
    if (!isa<ComplexType>(result.getType()))
      vectors.map(
          result,
          vector::FromElementsOp::create(builder, loc, wide(result.getType()), parts).getResult());
  }

  void widenStore(StoreOp store) {
    Value pointer = firsts.lookupOrDefault(store.getPointer());
    Value index = firsts.lookup(store.getIndex());
    SmallVector<Value> parts = vectorsOf(store.getParts());
    for (auto [number, part] : llvm::enumerate(parts))
      if (fresh)
        part = arith::SelectOp::create(
            builder, loc, fresh, part,
            LoadOp::create(builder, loc, part.getType(), pointer, index, number == 1, false));
    StoreOp::create(builder, store.getLoc(), pointer, index, parts,
                    overlaps ? nullptr : store.getStream());
  }

  void widenTally(TallyOp tally) {
    Value terms = vectorOf(tally.getTerms());
    if (fresh) {
      Value zero = arith::ConstantOp::create(outside, loc, outside.getF64FloatAttr(0));
      terms = arith::SelectOp::create(builder, loc, fresh, terms, vectorOf(zero));
    }
    TallyOp::create(builder, tally.getLoc(), tally.getTally(), terms);
  }

  /// Its other operands are the same in all lanes, or are objects that hold them all.
  void widenCall(Operation *call) {
    auto operands = llvm::map_to_vector(call->getOperands(), [&](Value operand) {
      return shapes.varies(operand) ? vectorOf(operand) : firsts.lookupOrDefault(operand);
    });
    operands[0] = vectorOf(call->getOperand(0));
    Operation *widened = builder.clone(*call);
    widened->setOperands(operands);
    Value result = widened->getResult(0);
    if (!isa<ObjectType>(result.getType()))
      result.setType(wide(result.getType()));
    vectors.map(call->getResult(0), result);
  }

  void widen(Operation *op) {
    if (auto tally = dyn_cast<TallyOp>(op))
      return widenTally(tally);
    if (auto store = dyn_cast<StoreOp>(op))
      return widenStore(store);
    Value result = op->getResult(0);
    if (!shapes.varies(result) || shapes.isConsecutive(result)) {
      builder.clone(*op, firsts);
      return;
    }
    if (isWide(op))
      return widenCall(op);
    if (shapes.needsLanes(op))
      return scalarise(op);
    if (auto load = dyn_cast<LoadOp>(op); load && load.getLeading() && !overlaps)
      createCall(builder, loc, nullptr, "simd::prefetch_after",
                 {firsts.lookupOrDefault(load.getPointer()), firsts.lookup(load.getIndex())});
    IRMapping operands;
    for (Value operand : op->getOperands())
      operands.map(operand, isa<LoadOp>(op) ? firsts.lookupOrDefault(operand) : vectorOf(operand));
    Value widened = builder.clone(*op, operands)->getResult(0);
    widened.setType(wide(result.getType()));
    vectors.map(result, widened);
  }

  const Shapes &shapes;
  unsigned lanes;
  Location loc;
  OpBuilder outside, builder;
  IRMapping firsts; ///< The first lane of what is uniform or consecutive.
  IRMapping vectors;
  bool overlaps = false;
  Value fresh; ///< The lanes that have not been done, where doing one twice would be wrong.
  DenseMap<std::pair<Value, unsigned>, Value> laneValues;
};

/// Combines the lanes of a vector of partial results, by the op that accumulated them.
Value combineLanes(OpBuilder &builder, Operation *combiner, Value partials, unsigned lanes) {
  Location loc = combiner->getLoc();
  Value total = vector::ExtractOp::create(builder, loc, partials, 0);
  for (unsigned lane = 1; lane < lanes; ++lane) {
    Value next = vector::ExtractOp::create(builder, loc, partials, lane);
    Operation *step = builder.clone(*combiner);
    step->setOperands({total, next});
    total = step->getResult(0);
  }
  return total;
}

/// Leaves the scalar loop only the points outside `first .. last`, so that one copy of the body
/// serves both ends.
void keepToEnds(scf::ForOp loop, Value first, Value last) {
  OpBuilder builder(loop);
  Location loc = unnamed(loop.getLoc());
  auto exact = arith::IntegerOverflowFlags::nsw;
  Value skipped = arith::SubIOp::create(builder, named("skipped", loc), last, first, exact);
  loop.setUpperBound(arith::SubIOp::create(builder, loc, loop.getUpperBound(), skipped, exact));
  BlockArgument counter = loop.getBody()->getArgument(0);
  auto uses = llvm::map_to_vector(counter.getUses(), [](OpOperand &use) { return &use; });
  builder.setInsertionPointToStart(loop.getBody());
  Value point = arith::SelectOp::create(
      builder, loop.getLoc(),
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::slt, counter, first), counter,
      arith::AddIOp::create(builder, loc, counter, skipped, exact));
  loop->setLoc(named("counter", loc));
  for (OpOperand *use : uses)
    use->set(point);
}

void vectorize(scf::ForOp loop, unsigned lanes, bool explain) {
  Shapes shapes(loop);
  if (!shapes.worthVectors())
    return;
  OpBuilder builder(loop);
  auto storesSingles = [](StoreOp store) { return store.getParts()[0].getType().isF32(); };
  if (shapes.isAllSingle()) {
    lanes *= 2;
    loop->getParentOfType<func::FuncOp>()->setAttr(singleAttrName, builder.getUnitAttr());
  } else if (explain && llvm::any_of(loop.getBody()->getOps<StoreOp>(), storesSingles)) {
    emitRemark(unnamed(loop.getLoc()))
        << "a stage here also works in double precision or with ints, "
        << "so its vector width is " << lanes;
  }
  Location loc = unnamed(loop.getLoc());
  Argument stream = false;
  for (auto store : loop.getBody()->getOps<StoreOp>())
    if (store.getStream()) {
      stream = store.getStream();
      if (loop.isDefinedOutsideOfLoop(store.getPointer()))
        createCall(builder, loc, nullptr, "simd::prefetch_ends",
                   {store.getPointer(), loop.getLowerBound(), loop.getUpperBound()});
    }
  Type index = builder.getI64Type();
  Value first = createPureCall(builder, named("first", loc), index, "simd::first_vector",
                               {loop.getLowerBound(), loop.getUpperBound(), lanes, stream});
  Value last = createPureCall(builder, named("last", loc), index, "simd::end_of_vectors",
                              {first, loop.getUpperBound(), lanes, stream});
  // A reduction starts from its neutral value, which every lane may start from too.
  auto starts = llvm::map_to_vector(loop.getInitArgs(), [&](Value start) -> Value {
    return vector::BroadcastOp::create(builder, loc, VectorType::get({lanes}, start.getType()),
                                       start);
  });
  Value step = arith::ConstantOp::create(builder, loc, builder.getI64IntegerAttr(lanes));
  auto wide = scf::ForOp::create(builder, loop.getLoc(), first, last, step, starts);
  Widener(loop, wide, wide.getInductionVar(), shapes, lanes).fillFrom(loop);
  if (shapes.isAllVectors()) {
    // One more vector may do each end of the row: in pass 0 the low end, and in pass 1 the high.
    ImplicitLocOpBuilder b(loc, builder);
    Value begin = loop.getLowerBound(), end = loop.getUpperBound();
    auto number = [&](int64_t n) -> Value {
      return arith::ConstantOp::create(b, b.getI64IntegerAttr(n));
    };
    auto minus = [&](Value left, Value right) -> Value {
      return arith::SubIOp::create(b, left, right, arith::IntegerOverflowFlags::nsw);
    };
    auto overlaps = [&](StringRef name, Value points) {
      return createPureCall(b, named(name, loc), b.getI1Type(), "simd::overlaps",
                            {points, first, last, stream});
    };
    Value low = overlaps("low", minus(first, begin)), high = overlaps("high", minus(end, last));
    Value from = arith::SelectOp::create(b, low, number(0), number(1));
    Value to = arith::SelectOp::create(b, high, number(2), number(1));
    wide = scf::ForOp::create(b, named("side", loc), from, to, number(1), wide.getResults());
    b.setInsertionPointToStart(wide.getBody());
    Value isLow =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, wide.getInductionVar(), number(0));
    Value point = arith::SelectOp::create(b, loop.getLoc(), isLow, begin, minus(end, step));
    Widener(loop, wide, point, shapes, lanes).fillFrom(loop, first, last);
    first = arith::SelectOp::create(builder, named("started", loc), low, begin, first);
    last = arith::SelectOp::create(builder, loc, high, end, last);
  }
  for (auto [start, partials, next] :
       llvm::zip(loop.getInitArgsMutable(), wide.getResults(), loop.getYieldedValues()))
    start.set(combineLanes(builder, next.getDefiningOp(), partials, lanes));
  keepToEnds(loop, first, last);
}

struct Vectorize : impl::VectorizeBase<Vectorize> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<scf::ForOp> loops;
    getOperation().walk([&](scf::ForOp loop) {
      if (loop->removeAttr(pointsAttrName))
        loops.push_back(loop);
    });
    for (scf::ForOp loop : loops)
      vectorize(loop, lanes, explain);
    // Only whole vectors can bypass the cache.
    getOperation().walk([](StoreOp store) {
      if (!isa<VectorType>(store.getParts()[0].getType()))
        store.getStreamMutable().clear();
    });
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::rt
