#include "Conversion/KernelArguments.h"
#include "Conversion/Passes.h"
#include "Conversion/Sampling.h"
#include "Dialect/Dist/Steps.h"
#include "Dialect/Dist/TimeRoles.h"

namespace fusion {

#define GEN_PASS_DEF_STAGESTOLOOPS
#include "Conversion/Passes.h.inc"

namespace {

using namespace dist;
using field::Combiner;

constexpr auto exact = arith::IntegerOverflowFlags::nsw;

TypedAttr neutralOf(Builder &builder, Combiner combiner, Type part) {
  if (combiner == Combiner::sum)
    return builder.getZeroAttr(part);
  bool lowest = combiner == Combiner::max;
  if (part.isF64())
    return builder.getFloatAttr(part, APFloat::getInf(APFloat::IEEEdouble(), lowest));
  if (part.isInteger(1))
    return builder.getBoolAttr(!lowest);
  return builder.getI64IntegerAttr(lowest ? INT64_MIN : INT64_MAX);
}

Value combine(ImplicitLocOpBuilder &b, Combiner combiner, Value total, Value part) {
  using enum field::MapKind;
  field::MapKind kind = add;
  if (combiner == Combiner::max)
    kind = part.getType().isInteger(1) ? logical_or : max;
  else if (combiner == Combiner::min)
    kind = part.getType().isInteger(1) ? logical_and : min;
  return field::createMap(b, b.getLoc(), kind, {total, part});
}

SmallVector<Type, 2> partTypesOf(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return {complex.getElementType(), complex.getElementType()};
  return {element};
}

/// Writes a stage as a nest of loops. Everything goes in the innermost one, in a form from which
/// the motion of invariants recovers a pointer for each row.
class KernelWriter {
public:
  KernelWriter(StageOp stage, func::FuncOp kernel, KernelArguments &arguments, const Axes &axes,
               bool checkBounds)
      : stage(stage), dims(stage.getDims()), arguments(arguments), axes(axes),
        checkBounds(checkBounds),
        b(ImplicitLocOpBuilder::atBlockEnd(stage.getLoc(), &kernel.front())) {
    b.setInsertionPoint(func::ReturnOp::create(b));
  }

  void write() {
    for (unsigned dim = 0; dim < dims.size(); ++dim)
      box.push_back({arguments.bound(dim, 0), arguments.bound(dim, 1)});
    if (!stage.getPaired())
      return writeNest();
    paired = positionOf(dims, stage.getPairedAttr());
    const auto [begin, end] = box[paired];
    Value split = rt::createPureCall(b, rt::named("unpaired", b.getLoc()), b.getI64Type(),
                                     "end_of_pairs", {begin, end});
    box[paired] = {split, end};
    {
      const OpBuilder::InsertionGuard guard(b);
      writeNest();
    }
    box[paired] = {begin, split};
    rows = 2;
    writeNest();
  }

private:
  struct Address {
    Value pointer, index;
  };

  void writeNest() {
    point.clear();
    auto carried = llvm::filter_to_vector(stage.getBody()->getOps<AccumulateOp>(),
                                          [&](AccumulateOp op) { return isCarried(op); });
    SmallVector<Value> starts;
    for (AccumulateOp op : carried)
      for (Type part : partTypesOf(op.getValue().getType()))
        starts.push_back(arith::ConstantOp::create(b, neutralOf(b, op.getCombiner(), part)));
    scf::ForOp loop;
    for (unsigned dim = 0; dim < dims.size(); ++dim)
      loop = openLoop(dim, dim + 1 == dims.size() ? ValueRange(starts) : ValueRange());
    loop->setAttr(rt::pointsAttrName, b.getUnitAttr());

    for (row = 0; row < rows; ++row)
      for (Operation &op : *stage.getBody()) {
        b.setLoc(op.getLoc());
        lower(&op);
      }
    row = 0;
    if (carried.empty())
      return;
    SmallVector<Value> totals;
    for (AccumulateOp op : carried)
      for (Value part : partsOf(op.getValue()))
        totals.push_back(combine(b, op.getCombiner(), loop.getRegionIterArg(totals.size()), part));
    scf::YieldOp::create(b, totals);
    b.setInsertionPointAfter(loop);
    ValueRange results = loop.getResults();
    for (AccumulateOp op : carried) {
      size_t count = partTypesOf(op.getValue().getType()).size();
      accumulate(op, results.take_front(count));
      results = results.drop_front(count);
    }
  }

  /// Whether the innermost loop stays on one element of the result, which a register can hold.
  bool isCarried(AccumulateOp op) const {
    return !op->hasAttr(exactAttrName) &&
           !field::pointsAlong(storedDims(op.getBuffer()), dims.back().axis);
  }

  Value constant(int64_t value) { return createIndexConstant(b, b.getLoc(), value); }

  scf::ForOp openLoop(unsigned dim, ValueRange starts) {
    const auto [begin, end] = box[dim];
    auto loop = scf::ForOp::create(b, rt::named(dims[dim].axis.getValue(), b.getLoc()), begin, end,
                                   constant(dim == paired ? rows : 1), starts);
    point.push_back(loop.getInductionVar());
    b.setInsertionPointToStart(loop.getBody());
    return loop;
  }

  Value valueOf(Value value) {
    return value.getParentBlock() == stage.getBody() ? values.lookup(value)
                                                     : arguments.captured(value);
  }

  SmallVector<Value, 2> partsOf(Value original) {
    Value value = valueOf(original);
    if (!isa<ComplexType>(value.getType()))
      return {value};
    return {complex::ReOp::create(b, value), complex::ImOp::create(b, value)};
  }

  Value indexAlong(StringAttr axis, int64_t offset) {
    const unsigned dim = positionOf(dims, axis);
    Value index = point[dim];
    offset += dim == paired ? row : 0;
    if (offset < 0)
      return arith::SubIOp::create(b, index, constant(-offset), exact);
    return offset == 0 ? index : arith::AddIOp::create(b, index, constant(offset), exact);
  }

  /// The pointer takes what the innermost loop cannot change, and the index the rest.
  Address addressOf(Value buffer, ReadOp read = nullptr) {
    ArrayRef<Dim> stored = storedDims(buffer);
    Address address{arguments.pointer(buffer), nullptr};
    SmallVector<Value> indices;
    for (auto [position, dim] : llvm::enumerate(stored)) {
      ArrayRef<Attribute> picked = read ? read.getPicked().getValue() : ArrayRef<Attribute>();
      size_t pick = llvm::find(picked, dim.axis) - picked.begin();
      Value term = pick < picked.size()
                       ? valueOf(read.getIndices()[pick])
                       : indexAlong(dim.axis, read ? read.getOffsets()[position] : 0);
      indices.push_back(term);
      bool last = position + 1 == stored.size();
      if (!last)
        term = arith::MulIOp::create(b, term, arguments.stride(buffer, position), exact);
      if (last || pick < picked.size() || dim.axis == dims.back().axis)
        address.index = address.index ? arith::AddIOp::create(b, address.index, term, exact) : term;
      else
        address.pointer =
            rt::OffsetOp::create(b, rt::named(bufferOf(buffer).getName() + "_row", b.getLoc()),
                                 address.pointer.getType(), address.pointer, term);
    }
    if (stored.empty())
      address.index = constant(0);
    else if (checkBounds && bufferOf(buffer).getStorage() != Storage::slab)
      rt::createCall(b, b.getLoc(), nullptr, "check_bounds",
                     {arguments.captured(buffer), rt::Argument::braces(indices),
                      rt::Argument::site(b.getLoc())});
    return address;
  }

  /// Gives reals in double precision, however they are stored.
  SmallVector<Value, 2> load(Address address, bool leading = false) {
    SmallVector<Value, 2> parts;
    for (Type part : partTypesOf(cast<rt::PointerType>(address.pointer.getType()).getElement()))
      parts.push_back(rt::LoadOp::create(b, part, address.pointer, address.index, !parts.empty(),
                                         leading && parts.empty()));
    for (Value &part : parts)
      if (part.getType().isF32())
        part = arith::ExtFOp::create(b, b.getF64Type(), part);
    return parts;
  }

  /// Whether a read is at the place of a `leading` one, in this row or in its partner.
  bool leads(ReadOp read) {
    return llvm::any_of(stage.getBody()->getOps<ReadOp>(), [&](ReadOp leader) {
      if (!leader.getLeading() || leader.getBuffer() != read.getBuffer() ||
          !read.getPicked().empty())
        return false;
      SmallVector<int64_t> offsets(read.getOffsets());
      const int64_t lead = leader.getOffsets()[paired], beyond = offsets[paired] + row - lead;
      offsets[paired] = lead;
      return 0 <= beyond && beyond < rows && leader.getOffsets() == ArrayRef(offsets);
    });
  }

  SmallVector<Value, 2> sample(ReadOp read) {
    Value buffer = read.getBuffer(), offset = constant(0);
    SmallVector<Value> strides;
    for (auto [position, dim] : llvm::enumerate(storedDims(buffer).drop_back())) {
      Value stride = arguments.stride(buffer, position);
      if (llvm::is_contained(read.getPicked(), dim.axis))
        strides.push_back(stride);
      else
        offset = arith::AddIOp::create(
            b, offset, arith::MulIOp::create(b, indexAlong(dim.axis, 0), stride, exact), exact);
    }
    auto feet = llvm::map_to_vector(read.getFeet(), [&](Value foot) { return valueOf(foot); });
    return createSample(b, offset, arguments.pointer(buffer), strides, feet, true);
  }

  void accumulate(AccumulateOp op, ValueRange parts) {
    Address address = addressOf(op.getBuffer());
    SmallVector<Value, 2> totals = load(address);
    for (auto [total, part] : llvm::zip(totals, parts))
      total = combine(b, op.getCombiner(), total, part);
    rt::StoreOp::create(b, address.pointer, address.index, totals, nullptr);
  }

  void tally(AccumulateOp op) {
    OpBuilder top(point.front().getParentBlock()->getParentOp());
    for (auto [number, part] : llvm::enumerate(partsOf(op.getValue()))) {
      Value tally =
          rt::createCall(top, rt::named("tally", op.getLoc()), top.getType<rt::ObjectType>("Tally"),
                         "Tally", {arguments.pointer(op.getBuffer()), number});
      rt::TallyOp::create(b, tally, part);
    }
  }

  void lowerWrite(WriteOp write) {
    Address address = addressOf(write.getBuffer());
    SmallVector<Value, 2> parts = partsOf(write.getValue());
    if (write.getMask())
      for (auto [part, old] : llvm::zip(parts, load(address)))
        part = arith::SelectOp::create(b, valueOf(write.getMask()), part, old);
    if (isSingle(write.getBuffer().getType().getElement()))
      for (Value &part : parts)
        part = arith::TruncFOp::create(b, b.getF32Type(), part);
    rt::StoreOp::create(b, address.pointer, address.index, parts,
                        write.getStreaming() ? arguments.stream() : nullptr);
  }

  void lower(Operation *op) {
    if (auto index = dyn_cast<IndexOp>(op)) {
      values.map(index.getResult(), indexAlong(index.getAxisAttr(), index.getOffset()));
    } else if (auto read = dyn_cast<ReadOp>(op)) {
      SmallVector<Value, 2> parts = read.getFeet().empty()
                                        ? load(addressOf(read.getBuffer(), read), leads(read))
                                        : sample(read);
      if (parts.size() == 2)
        parts[0] = complex::CreateOp::create(b, read.getType(), parts[0], parts[1]);
      values.map(read.getResult(), parts[0]);
    } else if (auto locate = dyn_cast<LocateOp>(op)) {
      values.map(locate.getResult(),
                 createLocate(b, locatorOf(locate.getScheme().getDefiningOp<SchemeOp>(), axes),
                              valueOf(locate.getPosition()), valueOf(locate.getScheme())));
    } else if (auto write = dyn_cast<WriteOp>(op)) {
      lowerWrite(write);
    } else if (auto reduction = dyn_cast<AccumulateOp>(op)) {
      if (reduction->hasAttr(exactAttrName))
        tally(reduction);
      else if (!isCarried(reduction))
        accumulate(reduction, partsOf(reduction.getValue()));
    } else {
      for (Value operand : op->getOperands())
        values.map(operand, valueOf(operand));
      b.clone(*op, values);
    }
  }

  StageOp stage;
  Dims dims;
  KernelArguments &arguments;
  const Axes &axes;
  bool checkBounds;
  ImplicitLocOpBuilder b;
  SmallVector<std::pair<Value, Value>> box;
  SmallVector<Value> point;
  unsigned paired = 0;
  int64_t rows = 1,
          row = 0; ///< How many a pass of the loops takes along that, and the present one.
  IRMapping values;
};

void noteWork(StageOp stage, int64_t bytes) {
  const int64_t reads = llvm::range_size(stage.getBody()->getOps<ReadOp>());
  const bool reduces = !stage.getBody()->getOps<AccumulateOp>().empty();
  stage.setWork(ArrayRef<int64_t>({costOf(stage) + reads + 1, flopsOf(stage), bytes, reduces}));
}

/// Notes what the runtime needs to know of a sweep, while its stages still have bodies.
void summarise(SweepOp sweep) {
  Builder builder(sweep);
  sweep.setBytes(bytesHeldBy(sweep, sweep.getFirstStage().getAxes().size()));
  sweep.setSerialAttr(
      builder.getArrayAttr(llvm::to_vector_of<Attribute>(serialAxesOf(sweep.getFirstStage()))));
  SetVector<StringRef> names;
  for (auto [stage, bytes] : llvm::zip(sweep.getStages(), bytesMovedBy(sweep))) {
    noteWork(stage, bytes);
    for (Value output : outputsOf(stage))
      names.insert(bufferOf(output).getName().rsplit(".twin").first);
  }
  sweep.setLabel(llvm::join(names, ", "));
}

void summariseSlices(SlicesOp chain) {
  SetVector<StringRef> names;
  for (Operation &step : chain.getSteps()) {
    if (auto stage = dyn_cast<StageOp>(step))
      noteWork(stage, 0);
    for (Value output : outputsOfStep(&step)) {
      if (bufferOf(output).getStorage() != Storage::slab)
        names.insert(bufferOf(output).getName());
      if (storedDims(output).empty())
        step.setAttr(partialsAttrName, UnitAttr::get(chain.getContext()));
    }
    step.setAttr(bytesAttrName,
                 Builder(chain).getI64IntegerAttr(bytesHeldBy(&step, chain.getAxes().size())));
  }
  chain.setLabel(llvm::join(names, ", "));
}

/// What orders a deferred stage among the others. A constant orders nothing.
SmallVector<std::pair<Value, SmallVector<int64_t>>> accessesOf(StageOp stage) {
  SmallVector<std::pair<Value, SmallVector<int64_t>>> accesses;
  if (!stage->getParentOp()->hasAttr(deferredAttrName))
    return accesses;
  for (const auto &[buffer, spread] : spreadsOf(stage)) {
    if (bufferOf(buffer).getConstant())
      continue;
    SmallVector<int64_t> &offsets = accesses.emplace_back(buffer, SmallVector<int64_t>()).second;
    for (auto [least, greatest] : spread)
      offsets.append({least, greatest});
  }
  for (Value buffer : outputsOf(stage))
    accesses.emplace_back(buffer, SmallVector<int64_t>());
  return accesses;
}

struct StagesToLoops : impl::StagesToLoopsBase<StagesToLoops> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<StageOp> stages;
    const Axes axes(getOperation());
    getOperation().walk(summarise);
    getOperation().walk(summariseSlices);
    getOperation().walk([&](StageOp stage) { stages.push_back(stage); });
    for (auto [number, stage] : llvm::enumerate(stages)) {
      OpBuilder builder(stage->getParentOfType<func::FuncOp>());
      auto kernel =
          func::FuncOp::create(builder, stage.getLoc(), ("fusion.kernel" + Twine(number + 1)).str(),
                               builder.getFunctionType({}, {}));
      kernel.setPrivate();
      kernel.addEntryBlock();
      builder.setInsertionPoint(stage);
      KernelArguments arguments(builder, stage, kernel);
      KernelWriter(stage, kernel, arguments, axes, checkBounds).write();
      const auto accesses = accessesOf(stage);
      stage.getBody()->clear();
      arguments.finish()->moveBefore(stage.getBody(), stage.getBody()->end());
      builder.setInsertionPointToEnd(stage.getBody());
      for (const auto &[buffer, offsets] : accesses)
        AccessOp::create(builder, stage.getLoc(), buffer, offsets);
    }
  }
};

} // namespace
} // namespace fusion
