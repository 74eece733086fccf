#include "Conversion/RuntimeSetUp.h"

#include "Conversion/SystemShape.h"
#include "Dialect/Dist/Inlining.h"
#include "Dialect/Dist/Steps.h"
#include "Dialect/Dist/TimeRoles.h"
#include "Dialect/Field/Steering.h"

namespace fusion {

using namespace dist;
using rt::Argument;
using rt::Arguments;

static StringRef elementName(Type element) {
  if (isSingle(element))
    return isa<ComplexType>(element) ? "single_complex" : "single";
  if (isa<ComplexType>(element))
    return "complex";
  if (element.isF64())
    return "real";
  return element.isInteger(1) ? "boolean" : "integer";
}

Argument elementWord(Type element) { return Argument::word("Element::" + elementName(element)); }

Argument pointsWord(bool half) { return Argument::word(half ? "Points::half" : "Points::whole"); }

std::pair<Argument, Argument> ruleWords(field::RuleAttr rule) {
  StringRef low = rule ? stringifyRuleKind(rule.getLow()) : "none";
  StringRef high = rule ? stringifyRuleKind(rule.getHigh()) : "none";
  return {Argument::word("Rule::" + low), Argument::word("Rule::" + high)};
}

Argument addressesOf(ValueRange buffers) {
  Arguments addresses;
  for (Value buffer : buffers)
    addresses.push_back(Argument::address(buffer));
  return Argument::braces(addresses);
}

RuntimeSetUp::RuntimeSetUp(ModuleOp module, func::FuncOp function)
    : axes(module), once(OpBuilder::atBlockBegin(&function.front())) {
  Location loc = function.getLoc();
  context = function.front().addArgument(once.getType<rt::ObjectType>("Context &"),
                                         rt::named("context", loc));
  schedule = rt::createCall(once, rt::named("schedule", loc),
                            once.getType<rt::ObjectType>("Schedule"), "Schedule", {context});
  for (auto declarations : function.getOps<field::DeclarationsOp>())
    once.setInsertionPointAfter(declarations);
  for (auto layout : module.getOps<field::DecomposeOp>())
    call(once, layout.getLoc(), nullptr, "declare_layout",
         {layout.getName(), axisNumbers(layout.getAxes())});
  for (auto buffer : function.getOps<BufferOp>())
    declareArray(buffer);
  declareOutputs(module);
  call(once, loc, nullptr, "allocate", {});
  allocation = &*std::prev(once.getInsertionPoint());
  declareSolvers(function);
  // Halos and sweeps are declared before this mark, as the statements after it are lowered.
  once.setInsertionPoint(createIndexConstant(once, loc, 0).getDefiningOp());
}

OpBuilder RuntimeSetUp::builderFor(Operation *op) const {
  if (!op->getParentOfType<field::DeclarationsOp>())
    return once;
  auto sweep = op->getParentOfType<SweepOp>();
  return OpBuilder(sweep ? sweep : op);
}

Argument RuntimeSetUp::axisNumbers(ArrayAttr names) const {
  Arguments numbers;
  for (auto axis : names.getAsRange<StringAttr>())
    numbers.emplace_back(axes.number(axis));
  return Argument::braces(numbers);
}

Value RuntimeSetUp::inCheckpointOrder(OpBuilder &builder, Value buffer, StringAttr name) const {
  ArrayAttr order = checkpointOrders.lookup(name);
  if (!order || order == axisNames(builder, storedDims(buffer)))
    return buffer;
  return call(builder, buffer.getLoc(), builder.getType<rt::ObjectType>("Array &"), "reordered",
              {buffer, axisNumbers(order)});
}

Argument RuntimeSetUp::dimsOf(BufferOp buffer) const {
  Arguments dims;
  ArrayRef<int64_t> margins = *buffer.getMargins();
  for (auto [position, dim] : llvm::enumerate(storedDims(buffer)))
    dims.push_back(Argument::braces({axes.number(dim.axis), pointsWord(dim.points == Points::Half),
                                     margins[2 * position], margins[2 * position + 1],
                                     llvm::is_contained(buffer.getUnsplit(), dim.axis)}));
  return Argument::braces(dims);
}

Value RuntimeSetUp::declareArray(BufferOp buffer) {
  if (arrays.contains(buffer) || buffer.getStorage() == Storage::slab)
    return arrays.lookup(buffer);
  Argument lifetime = Argument::word(buffer.getConstant() ? "constant" : "forever");
  if (std::optional<ArrayRef<int64_t>> span = buffer.getLifetime())
    lifetime = Argument::braces(Arguments{span->front(), span->back()});
  OpBuilder builder = builderFor(buffer);
  Value array = call(builder, rt::named(buffer.getName(), buffer.getLoc()),
                     builder.getType<rt::ObjectType>("Array &"), "declare_array",
                     {buffer.getName(), elementWord(buffer.getType().getElement()),
                      axes.layout(storedDims(buffer), buffer), dimsOf(buffer), lifetime});
  if (buffer->getParentOfType<field::DeclarationsOp>())
    call(builder, buffer.getLoc(), nullptr, "allocate", {});
  return arrays[buffer] = array;
}

void RuntimeSetUp::declareOutputs(ModuleOp module) {
  DenseMap<StringAttr, RecordOp> records;
  module.walk([&](RecordOp record) { records[record.getOutputAttr().getAttr()] = record; });
  for (auto output : module.getOps<field::OutputOp>()) {
    if (output.getSymName() == field::hostName)
      continue;
    const bool isCheckpoint = output.getSymName() == field::checkpointName;
    if (isCheckpoint)
      for (auto [name, order] :
           llvm::zip(output.getNames(), output.getOrders().getAsRange<ArrayAttr>()))
        checkpointOrders[name] = order;
    Arguments items;
    if (RecordOp record = records.lookup(output.getSymNameAttr()))
      for (auto [name, item] :
           llvm::zip(output.getNames().getAsRange<StringAttr>(), record.getItems()))
        items.push_back(Argument::braces(
            {name, Argument::address(isCheckpoint ? inCheckpointOrder(once, item, name) : item)}));
    if (isCheckpoint) {
      call(once, output.getLoc(), nullptr, "declare_state",
           {Argument::braces(items), field::hasTimeLoop(module), Argument::site(output.getLoc())});
      continue;
    }
    call(once, output.getLoc(), nullptr, "declare_output",
         {output.getFile(), Argument::braces(items), Argument::site(output.getLoc())});
    outputs.try_emplace(output.getSymNameAttr(), outputs.size());
  }
}

void RuntimeSetUp::declareSolvers(func::FuncOp function) {
  // For each system, a place that solves it: one in a loop, if there is one.
  llvm::MapVector<Attribute, InvertOp> places;
  function.walk([&](InvertOp invert) {
    if (InvertOp &known = places[invert.getSystemAttr()]; !known || loopBetween(allocation, invert))
      known = invert;
  });
  for (auto [system, invert] : places)
    solvers[system] = declareEarly(invert, "Solver", {systemShapeOf(invert, axes)});
}

Value RuntimeSetUp::declareHalo(HaloOp halo) {
  BufferOp buffer = bufferOf(halo.getBuffer());
  Arguments dims;
  for (auto [dim, low, high, ghosts] :
       llvm::zip(storedDims(buffer), halo.getLow(), halo.getHigh(), halo.getGhosts())) {
    auto [lowRule, highRule] = ruleWords(ruleAlong(buffer.getRules(), dim.axis));
    dims.push_back(Argument::braces({low, high, lowRule, highRule, ghosts}));
  }
  OpBuilder builder = builderFor(halo);
  return call(builder, rt::named(buffer.getName() + "_halo", halo.getLoc()),
              builder.getType<rt::ObjectType>("Halo &"), "declare_halo",
              {halo.getBuffer(), Argument::braces(dims),
               Argument::braces(Arguments{halo.getCorners(), halo.getWalls()}),
               Argument::site(halo.getLoc())});
}

void RuntimeSetUp::addStage(OpBuilder &builder, Value plan, StageOp stage) const {
  Arguments dims;
  for (auto [dim, extent, skew] : llvm::zip(stage.getDims(), unpack(stage.getExtents()),
                                            stage.getSkewsAttr().getAsRange<SkewAttr>()))
    dims.push_back(
        Argument::braces({pointsWord(dim.points == Points::Half), extent.low, extent.high,
                          axes.clips(dim, extent), skew.getLag(), skew.getLow(), skew.getHigh()}));
  ArrayRef<int64_t> work = *stage.getWork();
  rt::createMethodCall(builder, stage.getLoc(), nullptr, plan, "add_stage",
                       {Argument::braces(dims),
                        Argument::braces(Arguments{work[0], work[1], work[2], work[3] != 0})});
  for (auto access : stage.getBody()->getOps<AccessOp>()) {
    ArrayRef<int64_t> offsets = access.getOffsets();
    rt::createMethodCall(
        builder, stage.getLoc(), nullptr, plan, "add_access",
        {access.getBuffer(), Argument::braces(Arguments(offsets.begin(), offsets.end()))});
  }
}

Arguments RuntimeSetUp::useHalo(HaloOp halo) {
  const bool isDeferred =
      halo->hasAttr(deferredAttrName) || halo->getParentOp()->hasAttr(deferredAttrName);
  Arguments fills;
  for (auto [dim, low, high, ghosts] :
       llvm::zip(storedDims(halo.getBuffer()), halo.getLow(), halo.getHigh(), halo.getGhosts())) {
    StringRef fill = "none";
    if (ghosts || low > 0 || high > 0)
      fill = ghosts || axes.wraps(dim.axis) ? "all_sides" : "neighbours";
    // Among deferred stages, even a sweep's first halos must wait for their walls' turn.
    if (halo.getWalls() && isDeferred && ruleAlong(bufferOf(halo.getBuffer()).getRules(), dim.axis))
      fill = "all_sides";
    fills.push_back(Argument::word("Fill::" + fill));
  }
  return {declareHalo(halo), halo.getBuffer(), addressesOf(halo.getGivens()),
          Argument::braces(fills)};
}

Value RuntimeSetUp::declareSweep(SweepOp sweep) {
  Dims own = sweep.getFirstStage().getDims();
  Arguments dims;
  for (Dim dim : own)
    dims.push_back(Argument::braces(Arguments{axes.number(dim.axis),
                                              llvm::is_contained(sweep.getCoupled(), dim.axis),
                                              llvm::is_contained(sweep.getSerial(), dim.axis)}));
  OpBuilder builder = builderFor(sweep);
  Value plan =
      rt::createMethodCall(builder, rt::named("sweep", sweep.getLoc()),
                           builder.getType<rt::ObjectType>("Sweep &"), schedule, "declare_sweep",
                           {*sweep.getLabel(), axes.layout(own, sweep), Argument::braces(dims),
                            *sweep.getBytes(), Argument::site(sweep.getLoc())});
  for (Operation &op : *sweep.getBody()) {
    if (auto stage = dyn_cast<StageOp>(op))
      addStage(builder, plan, stage);
    else
      rt::createMethodCall(builder, op.getLoc(), nullptr, plan, "add_halo",
                           useHalo(cast<HaloOp>(op)));
  }
  return plan;
}

Value RuntimeSetUp::declareSlices(SlicesOp chain) {
  constexpr int64_t lineCost = 24;
  Arguments dims;
  for (auto axis : chain.getAxes().getAsRange<StringAttr>())
    dims.push_back(Argument::braces({axes.number(axis), pointsWord(false), 0, 0,
                                     llvm::is_contained(chain.getUnsplit(), axis)}));
  OpBuilder builder = builderFor(chain);
  Location loc = chain.getLoc();
  Value plan = rt::createCall(builder, rt::named("slices", loc),
                              builder.getType<rt::ObjectType>("Slices &"), "declare_slices",
                              {context, *chain.getLabel(),
                               axes.layout(Dim{cast<StringAttr>(chain.getAxes()[0])}, chain),
                               Argument::braces(dims), Argument::site(loc)});
  for (Operation &step : chain.getSteps()) {
    Arguments own;
    for (auto [dim, extent] : llvm::zip(dimsOfStep(&step), extentsOfStep(&step, axes)))
      own.push_back(Argument::braces({axes.number(dim.axis), pointsWord(dim.points == Points::Half),
                                      extent.low, extent.high, axes.clips(dim, extent)}));
    auto stage = dyn_cast<StageOp>(step);
    auto invert = dyn_cast<InvertOp>(step);
    rt::createMethodCall(
        builder, loc, nullptr, plan, "add_step",
        {Argument::braces({Argument::braces(own),
                           axisNumbers(step.getAttrOfType<ArrayAttr>(wholeAttrName)),
                           axisNumbers(step.getAttrOfType<ArrayAttr>(indivisibleAttrName)),
                           stage ? stage.getWork()->front() : lineCost,
                           step.getAttrOfType<IntegerAttr>(bytesAttrName).getInt(),
                           invert ? Argument::address(solvers.at(invert.getSystemAttr()))
                                  : Argument::word("nullptr"),
                           step.hasAttr(partialsAttrName)})});
  }
  for (BufferOp buffer : llvm::map_range(chain.getSlabs(), bufferOf)) {
    auto slab = buffer->getAttrOfType<DenseI64ArrayAttr>(slabAttrName);
    rt::createMethodCall(builder, loc, nullptr, plan, "add_slab",
                         {buffer.getName(), elementWord(buffer.getType().getElement()),
                          dimsOf(buffer), Argument::braces(Arguments{slab[1], slab[2]})});
  }
  for (auto move : chain.getBody()->getOps<RedistributeOp>())
    rt::createMethodCall(builder, loc, nullptr, plan, "send_after", {declareRedistribution(move)});
  return plan;
}

Value RuntimeSetUp::declareEarly(Operation *op, StringRef type, ArrayRef<Argument> arguments) {
  Arguments all = {context};
  llvm::append_range(all, arguments);
  all.emplace_back(loopBetween(allocation, op) != nullptr);
  all.push_back(Argument::site(op->getLoc()));
  OpBuilder builder(allocation);
  return rt::createCall(builder, rt::named(type.lower(), op->getLoc()),
                        builder.getType<rt::ObjectType>((type + " &").str()),
                        "declare_" + type.lower(), all);
}

Value RuntimeSetUp::declareTransform(TransformOp transform) {
  Value &known = transforms[transform];
  if (known)
    return known;
  StageOp load = transform.getLoad(), store = transform.getStore();
  BufferType multiplier = transform.getMultiplier() ? transform.getMultiplier().getType() : nullptr;
  Arguments dims;
  for (Dim dim : (transform.getKind() == TransformKind::inverse ? store : load).getDims()) {
    size_t place = llvm::find(transform.getAxes(), dim.axis) - transform.getAxes().begin();
    bool batch = place == transform.getAxes().size();
    dims.push_back(Argument::braces(
        {axes.number(dim.axis), pointsWord(dim.points == Points::Half),
         batch ? -1 : axes.number(cast<StringAttr>(transform.getModes()[place])),
         multiplier && (!batch || field::pointsAlong(multiplier.getDims(), dim.axis))}));
  }
  Argument shape = Argument::braces(
      {Argument::word("TransformKind::" + stringifyTransformKind(transform.getKind())),
       Argument::braces(dims), elementWord(transform.getInput()),
       elementWord(multiplier ? multiplier.getElement() : transform.getInput()),
       elementWord(transform.getOutput()), axes.layout(load.getDims(), load),
       axes.layout(store.getDims(), store)});
  known = declareEarly(transform, "Transform", {transform.getLabel(), shape});
  if (transform->getParentOfType<field::DeclarationsOp>()) {
    // In place, which is before its multiplier if it has one.
    Operation *first =
        transform.getMultiplier() ? transform.getMultiplier().getDefiningOp() : transform;
    known.getDefiningOp()->moveBefore(first);
    OpBuilder builder(first);
    call(builder, transform.getLoc(), nullptr, "allocate", {});
  }
  return known;
}

Value RuntimeSetUp::declareRelay(RelayOp relay) {
  Arguments members;
  for (auto member : relay.getOps<TransformOp>())
    members.push_back(Argument::address(declareTransform(member)));
  OpBuilder builder(allocation);
  return rt::createCall(builder, rt::named("relay", relay.getLoc()),
                        builder.getType<rt::ObjectType>("Relay &"), "declare_relay",
                        {context, Argument::braces(members), addressesOf(relay.getBatons())});
}

Value RuntimeSetUp::declareRedistribution(RedistributeOp move) {
  bool margins = bufferOf(move.getTarget()).getStorage() == Storage::computed;
  return declareEarly(move, "Redistribution",
                      {move.getTarget(), move.getSource(),
                       Argument::word(margins ? "Reach::window" : "Reach::owned")});
}

/// The last statement that writes one of a gather's indices, or null if a branch holds one.
static Operation *lastWriterOfIndices(GatherOp gather) {
  Block &body = gather->getParentOfType<func::FuncOp>().front();
  const auto isEarlier = [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); };
  SmallVector<Operation *> writers;
  for (Value index : gather.getIndices()) {
    auto statements = llvm::map_to_vector(
        index.getUsers(), [&](Operation *user) { return body.findAncestorOpInBlock(*user); });
    writers.push_back(*llvm::min_element(statements, isEarlier));
  }
  if (!llvm::all_of(writers, llvm::IsaPred<SweepOp, RedistributeOp>))
    return nullptr;
  return *llvm::max_element(writers, isEarlier);
}

Value RuntimeSetUp::declareFetch(GatherOp gather) {
  Arguments indices;
  for (Value index : gather.getIndices()) {
    Arguments reaches;
    for (auto [dim, extent] : llvm::zip(storedDims(index), unpack(*bufferOf(index).getExtents())))
      reaches.push_back(
          Argument::braces(Arguments{extent.low, extent.high, axes.clips(dim, extent)}));
    indices.push_back(Argument::braces({Argument::address(index), Argument::braces(reaches)}));
  }
  Operation *loop = loopBetween(allocation, gather);
  OpBuilder builder(loop ? loop : gather.getOperation());
  // The sooner, the less a dry run has skipped that might make it doubt the indices.
  if (Operation *writer = lastWriterOfIndices(gather))
    builder.setInsertionPointAfter(writer);
  return rt::createCall(builder, rt::named("fetch", gather.getLoc()),
                        builder.getType<rt::ObjectType>("Fetch"), "Fetch",
                        {context, gather.getTarget(), gather.getSource(),
                         axisNumbers(bufferOf(gather.getTarget()).getUnsplit()),
                         Argument::braces(indices), Argument::site(gather.getLoc())});
}

Value RuntimeSetUp::declareReduction(CombineOp combine) {
  Arguments items;
  for (auto [buffer, combiner] :
       llvm::zip(combine.getBuffers(), combine.getCombiners().getAsValueRange<StringAttr>()))
    items.push_back(
        Argument::braces({Argument::address(buffer), Argument::word("Combiner::" + combiner)}));
  Dim first{cast<StringAttr>(combine.getAxes()[0])};
  OpBuilder builder = builderFor(combine);
  return rt::createCall(builder, rt::named("reduction", combine.getLoc()),
                        builder.getType<rt::ObjectType>("Reduction &"), "declare_reduction",
                        {context, Argument::braces(items), axes.layout(first, combine),
                         axisNumbers(combine.getAxes()), Argument::site(combine.getLoc())});
}

} // namespace fusion
