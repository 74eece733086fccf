#include "Conversion/GatherBuilder.h"
#include "Conversion/InterpBuilder.h"
#include "Conversion/Passes.h"
#include "Conversion/StorageOrder.h"
#include "Conversion/TransformBuilder.h"
#include "Dialect/Dist/Advection.h"
#include "Dialect/Field/UserName.h"

namespace fusion {

#define GEN_PASS_DEF_FIELDTODIST
#include "Conversion/Passes.h.inc"

namespace {

using namespace dist;

class Lowering {
public:
  explicit Lowering(ModuleOp module) : axes(module), symbols(module), order(module) {}

  void lower(Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<field::LoadOp, field::BoundaryOp, field::ProfileOp, field::PickOp, field::ReadAtOp,
              field::ReadOp, field::CumsumOp, field::ReduceOp, field::StoreOp, field::RecordOp,
              field::FftOp, field::IfftOp, field::FilterOp, field::InterpOp, field::DisplaceOp,
              field::SetOperatorOp, field::InvertOp, field::RestoreOp>(
            [&](auto known) { lowerOp(known); });
    if (op->hasAttr(storedAttrName)) {
      Value buffer = computeAnew(op, op->getResult(0));
      holdings.buffers[op->getResult(0)] = buffer;
    }
  }

  /// The ops that lowering replaced, but for those with array results.
  DenseSet<Operation *> replaced;

private:
  static std::string nameOf(Operation *op) {
    if (auto name = field::userNameOf(op))
      return name.str();
    if (auto state = op->getAttrOfType<FlatSymbolRefAttr>("state"))
      return (state.getValue() + ".old").str();
    if (isa<field::SetOperatorOp, field::InvertOp>(op))
      return isa<field::InvertOp>(op) ? "right_side" : "coefficient";
    return isa<field::ReduceOp>(op) ? "total" : "temporary";
  }

  static Value newBuffer(Operation *op, const Twine &name, Storage storage, Type element,
                         ArrayRef<Dim> dims) {
    OpBuilder builder = declaringBuilder(op);
    return createBuffer(builder, op->getLoc(), name, storage, element, dims);
  }

  /// A buffer for an op's result.
  static Value resultBuffer(Operation *op, Storage storage, ArrayRef<Dim> dims) {
    return newBuffer(op, nameOf(op), storage, field::elementOf(op->getResult(0)), dims);
  }

  /// Makes a buffer stand for an op's result; a scalar is fetched from it.
  void bind(Operation *op, Value buffer) {
    Value result = op->getResult(0);
    if (!storedDims(buffer).empty()) {
      holdings.buffers[result] = buffer;
      return;
    }
    OpBuilder builder(op);
    result.replaceAllUsesWith(
        GetOp::create(builder, op->getLoc(), result.getType(), buffer, ValueRange()));
    replaced.insert(op);
  }

  /// A new buffer, filled with a value just before `op`.
  Value compute(Operation *op, Value value, ArrayRef<Dim> dims, Storage storage) {
    Value buffer = newBuffer(op, nameOf(op), storage, field::elementOf(value), dims);
    if (dims.empty()) {
      OpBuilder builder(op);
      SetOp::create(builder, op->getLoc(), buffer, value);
      return buffer;
    }
    StageBuilder stage(op, dims, holdings, axes);
    WriteOp::create(stage.builder, op->getLoc(), buffer, stage.here(value), nullptr, false);
    return buffer;
  }

  Value computeAnew(Operation *op, Value value) {
    return compute(op, value, order.of(value, holdings), Storage::computed);
  }

  /// The buffer or view that already holds an array in this order, or null.
  Value heldAs(Value value, ArrayRef<Dim> dims) const {
    Value buffer = dims.empty() ? nullptr : holdings.buffers.lookup(value);
    return buffer && storedDims(buffer) == dims ? buffer : Value();
  }

  Value stateBuffer(StringRef name, Operation *user) {
    auto state = symbols.lookup<field::StateOp>(name);
    Value &buffer = states[state];
    if (!buffer) {
      buffer = newBuffer(user, name, Storage::state, field::elementOf(state.getType()),
                         inOrder(field::dimsOf(state.getType()), state.getOrder()));
      bufferOf(buffer).setRulesAttr(state.getRules());
    }
    return buffer;
  }

  void lowerOp(field::LoadOp load) {
    if (!field::dimsOf(load).empty())
      holdings.buffers[load] = stateBuffer(load.getState(), load);
  }

  /// A scalar is put in its buffer where it is defined, so that one that left a loop spoils no
  /// ghosts inside it.
  Value givenBuffer(Value given, field::BoundaryOp boundary) {
    Value &buffer = holdings.buffers[given];
    if (!buffer) {
      buffer = newBuffer(boundary, "given", Storage::computed, given.getType(), {});
      OpBuilder builder(boundary.getContext());
      builder.setInsertionPointAfterValue(given);
      SetOp::create(builder, boundary.getLoc(), buffer, given);
    }
    return buffer;
  }

  void lowerOp(field::BoundaryOp boundary) {
    if (boundary->use_empty())
      return;
    Value buffer = stateBuffer(boundary.getState(), boundary);
    auto givens = llvm::map_to_vector(boundary.getGivens(),
                                      [&](Value given) { return givenBuffer(given, boundary); });
    OpBuilder builder = declaringBuilder(boundary);
    holdings.buffers[boundary] =
        ViewOp::create(builder, boundary.getLoc(), buffer.getType(), buffer, givens);
  }

  void lowerOp(field::ProfileOp profile) {
    if (isInlinable(profile, axes))
      return;
    ArrayRef<Dim> dims = field::dimsOf(profile);
    Value buffer =
        newBuffer(profile, dims[0].axis.getValue() + "." + stringifyProfile(profile.getKind()),
                  Storage::computed, field::elementOf(profile), dims);
    OpBuilder builder(profile);
    TabulateOp::create(builder, profile.getLoc(), profile.getKind(), buffer);
    bind(profile, buffer);
  }

  void lowerOp(field::PickOp pick) {
    Value source = holdings.buffers.at(pick.getInput());
    OpBuilder builder(pick);
    if (isSlice(pick)) {
      Value target =
          newBuffer(pick, bufferOf(source).getName() + ".slice", Storage::computed,
                    field::elementOf(pick), field::without(storedDims(source), pick.getAxes()));
      SliceOp::create(builder, pick.getLoc(), target, source, pick.getAxes(), pick.getIndices());
      return bind(pick, target);
    }
    if (maySplit(pick.getAxes(), pick))
      source = gathers.copyFor(pick, holdings);
    holdings.sources[pick] = source;
  }

  bool maySplit(ArrayAttr names, Operation *user) const {
    return llvm::any_of(names.getAsRange<StringAttr>(),
                        [&](StringAttr axis) { return axes.maySplit(axis, user); });
  }

  void lowerOp(field::ReadAtOp read) {
    // The table is opened before the outermost loop in which none of its operands is defined.
    Operation *place = loopBetween(read.getPath().getDefiningOp(), read);
    for (Value operand : std::array<Value, 2>{read.getDataset(), read.getRecord()})
      if (Operation *loop = operand ? loopBetween(operand.getDefiningOp(), read) : place;
          !loop || (place && place->isAncestor(loop)))
        place = loop;
    OpBuilder builder(place ? place : read.getOperation());
    Value table = OpenTableOp::create(builder, read.getLoc(), builder.getType<TableType>(),
                                      read.getPath(), read.getDataset(), read.getScales(),
                                      read.getRecord(), isa<ComplexType>(field::elementOf(read)));
    holdings.sources[read] = table;
    if (!field::dimsOf(read).empty())
      return;
    builder.setInsertionPoint(read);
    read.replaceAllUsesWith(
        InterpolateOp::create(builder, read.getLoc(), read.getType(), table, read.getPositions())
            .getResult());
    replaced.insert(read);
  }

  void lowerOp(field::ReadOp read) {
    Value buffer =
        resultBuffer(read, Storage::exchanged, inOrder(field::dimsOf(read), read.getOrder()));
    OpBuilder builder(read);
    ReadFileOp::create(builder, read.getLoc(), buffer, read.getPath(), read.getDataset(),
                       read.getRecord());
    bind(read, buffer);
  }

  void lowerOp(field::CumsumOp cumsum) {
    Value input = cumsum.getInput();
    Value buffer = compute(cumsum, input, order.of(input, holdings), Storage::exchanged);
    OpBuilder builder(cumsum);
    ScanOp::create(builder, cumsum.getLoc(), buffer, cumsum.getAxisAttr());
    bind(cumsum, buffer);
  }

  void lowerOp(field::ReduceOp reduce) {
    Location loc = reduce.getLoc();
    Dims dims = order.of(reduce.getInput(), holdings);
    Value buffer = resultBuffer(reduce, Storage::computed, field::without(dims, reduce.getAxes()));
    OpBuilder builder(reduce);
    ClearOp::create(builder, loc, reduce.getCombiner(), buffer);
    StageBuilder stage(reduce, dims, holdings, axes);
    AccumulateOp::create(stage.builder, loc, reduce.getCombiner(), buffer,
                         stage.here(reduce.getInput()));
    CombineOp::create(builder, loc, buffer,
                      builder.getStrArrayAttr(stringifyCombiner(reduce.getCombiner())),
                      reduce.getAxes(), false);
    bind(reduce, buffer);
  }

  void lowerOp(field::FftOp fft) { lowerTransform(fft, fft.getInput()); }
  void lowerOp(field::IfftOp ifft) { lowerTransform(ifft, ifft.getInput()); }

  void lowerOp(field::FilterOp filter) {
    // A multiplier may have axes that the input lacks.
    bool widens = field::dimsOf(filter.getInput()) != field::dimsOf(filter);
    lowerTransform(filter, widens ? filter.getResult() : filter.getInput());
  }

  void lowerTransform(Operation *op, Value model) {
    bind(op, buildTransform(op, order.of(model, holdings), nameOf(op), holdings, axes));
  }

  Value bufferFor(Value value, Operation *user) {
    Value held = field::dimsOf(value).empty() ? nullptr : holdings.buffers.lookup(value);
    return held ? held : computeAnew(user, value);
  }

  static void copyAttribute(Operation *from, Operation *to, StringRef name) {
    if (Attribute attribute = from->getAttr(name))
      to->setAttr(name, attribute);
  }

  /// A table that a loop does not change is fitted before it.
  Value coefficientsOf(field::InterpOp interp) {
    Operation *place = loopBetween(interp.getInput().getDefiningOp(), interp);
    Operation *limit = loopBetween(interp.getDegree().getDefiningOp(), interp);
    if (!place || !limit || advectedAxes(interp))
      place = interp;
    else if (place->isAncestor(limit))
      place = limit;
    Value source = bufferFor(interp.getInput(), place);
    OpBuilder builder(place);
    if (!interp->hasAttr(choicesAttrName) && maySplit(interp.getAxes(), interp))
      source = buildWholeCopy(builder, interp, source, interp.getAxes()).getTarget();
    Value coefficients = buildFits(interp, source, place, axes);
    copyAttribute(interp, place->getPrevNode(), choicesAttrName);
    return coefficients;
  }

  void lowerOp(field::InterpOp interp) {
    Value input = interp.getInput(), result = interp.getResult();
    Value coefficients = coefficientsOf(interp);
    if (field::dimsOf(result).empty()) {
      result.replaceAllUsesWith(buildSample(interp, coefficients, nullptr));
      replaced.insert(interp);
      return;
    }
    const bool sameAxes = field::dimsOf(input) == field::dimsOf(result);
    Value target =
        resultBuffer(interp, Storage::exchanged, order.of(sameAxes ? input : result, holdings));
    StageBuilder stage(interp, storedDims(target), holdings, axes);
    WriteOp::create(stage.builder, interp.getLoc(), target,
                    buildSample(interp, coefficients, &stage), nullptr, false);
    bind(interp, target);
  }

  void lowerOp(field::DisplaceOp displace) {
    Value source = bufferFor(displace.getInput(), displace);
    Value distance = bufferFor(displace.getDistance(), displace);
    ArrayRef<Dim> dims = storedDims(source);
    Value target = resultBuffer(displace, Storage::exchanged, dims);
    OpBuilder builder(displace);
    Value scheme = buildScheme(builder, displace, dims[positionOf(dims, displace.getAxisAttr())]);
    copyAttribute(displace,
                  DisplaceOp::create(builder, displace.getLoc(), target, source, distance, scheme),
                  choicesAttrName);
    bind(displace, target);
  }

  /// Each input gets a buffer of its own, so that it has the same geometry at every set-up.
  void lowerOp(field::SetOperatorOp setUp) {
    auto system = symbols.lookup<field::SystemOp>(setUp.getSystem());
    auto first = cast<field::RowsAttr>(system.getUnknowns()[0]).getState();
    ArrayAttr model = symbols.lookup<field::StateOp>(first.getAttr()).getOrder();
    auto inputs = llvm::map_to_vector(setUp.getInputs(), [&](Value input) {
      return compute(setUp, input, order.like(model, field::dimsOf(input)), Storage::computed);
    });
    OpBuilder builder(setUp);
    auto lowered = SetOperatorOp::create(builder, setUp.getLoc(), setUp.getSystemAttr(), inputs,
                                         setUp.getLabels(), setUp.getSettings());
    copyAttribute(setUp, lowered, field::byLinesAttrName);
    replaced.insert(setUp);
  }

  /// A scalar unknown goes through a buffer with no axes.
  void lowerOp(field::InvertOp invert) {
    ImplicitLocOpBuilder builder(invert.getLoc(), invert);
    const auto names = field::statesStoredBy(invert);
    SmallVector<Value> unknowns, rights;
    for (auto [name, type] : llvm::zip(names, invert.getRights().getTypes()))
      unknowns.push_back(
          isa<field::ArrayType>(type)
              ? stateBuffer(name, invert)
              : compute(invert, field::LoadOp::create(builder, type, name), {}, Storage::computed));
    for (auto [right, unknown] : llvm::zip(invert.getRights(), unknowns)) {
      Value held = heldAs(right, storedDims(unknown));
      rights.push_back(held && !llvm::is_contained(unknowns, Value(bufferOf(held)))
                           ? bufferOf(held)
                           : compute(invert, right, storedDims(unknown), Storage::computed));
    }
    copyAttribute(invert,
                  InvertOp::create(builder, invert.getSystemAttr(), unknowns, rights, ValueRange()),
                  choicesAttrName);
    for (auto [name, type, unknown] : llvm::zip(names, invert.getRights().getTypes(), unknowns))
      if (!isa<field::ArrayType>(type))
        field::StoreOp::create(builder, name, GetOp::create(builder, type, unknown, ValueRange()),
                               Value());
    replaced.insert(invert);
  }

  /// So does a scalar that is restored.
  void lowerOp(field::RestoreOp restore) {
    ImplicitLocOpBuilder builder(restore.getLoc(), restore);
    StringRef name = restore.getState();
    Type type = symbols.lookup<field::StateOp>(name).getType();
    if (isa<field::ArrayType>(type)) {
      RestoreOp::create(builder, stateBuffer(name, restore), name);
    } else {
      Value buffer =
          compute(restore, field::LoadOp::create(builder, type, name), {}, Storage::computed);
      RestoreOp::create(builder, buffer, name);
      field::StoreOp::create(builder, name, GetOp::create(builder, type, buffer, ValueRange()),
                             Value());
    }
    replaced.insert(restore);
  }

  void lowerOp(field::StoreOp store) {
    if (symbols.lookup<field::StateOp>(store.getState()).getOrder().empty())
      return;
    Value buffer = stateBuffer(store.getState(), store), mask = store.getWhere();
    StageBuilder stage(store, storedDims(buffer), holdings, axes);
    if (auto within = mask ? mask.getDefiningOp<WithinOp>() : nullptr) {
      mask = within.getRest();
      Extents extents = axes.own(storedDims(buffer));
      for (auto [position, extent] : llvm::enumerate(extents)) {
        extent.reachLow -= 2 * within.getInsets()[2 * position];
        extent.reachHigh -= 2 * within.getInsets()[2 * position + 1];
      }
      stage.stage.setExtentsAttr(pack(store.getContext(), extents));
      stage.stage.getBoundsMutable().assign(within.getBounds());
      stage.stage.setExclusion(within.getExclusion());
    }
    Value value = stage.here(store.getValue());
    WriteOp::create(stage.builder, store.getLoc(), buffer, value, mask ? stage.here(mask) : nullptr,
                    false);
    replaced.insert(store);
  }

  void lowerOp(field::RecordOp record) {
    auto output = symbols.lookup<field::OutputOp>(record.getOutput());
    SmallVector<Value> items;
    for (auto [item, axes] :
         llvm::zip(record.getItems(), output.getOrders().getAsRange<ArrayAttr>())) {
      Dims dims = inOrder(field::dimsOf(item), axes);
      // A checkpoint or a host takes a field in any order, since a copy would double its memory.
      Value held = output.getFile().empty() && !dims.empty() ? holdings.buffers.lookup(item)
                                                             : heldAs(item, dims);
      items.push_back(held ? held : compute(record, item, dims, Storage::computed));
    }
    OpBuilder builder(record);
    RecordOp::create(builder, record.getLoc(), record.getOutputAttr(), record.getStep(),
                     record.getTime(), items);
    replaced.insert(record);
  }

  Axes axes;
  SymbolTable symbols;
  StorageOrder order;
  Holdings holdings;
  DenseMap<Operation *, Value> states;
  GatherBuilder gathers;
};

struct FieldToDist : impl::FieldToDistBase<FieldToDist> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) { ops.push_back(op); });
    Lowering lowering(getOperation());
    for (Operation *op : ops)
      lowering.lower(op);
    for (Operation *op : llvm::reverse(ops)) {
      if (!lowering.replaced.contains(op) &&
          llvm::none_of(op->getResultTypes(), llvm::IsaPred<field::ArrayType>))
        continue;
      if (!op->use_empty()) {
        op->user_begin()->emitOpError("cannot be lowered");
        return signalPassFailure();
      }
      op->erase();
    }
  }
};

} // namespace
} // namespace fusion
