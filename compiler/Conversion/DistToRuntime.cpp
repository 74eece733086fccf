#include "Conversion/KernelArguments.h"
#include "Conversion/Launches.h"
#include "Conversion/Passes.h"
#include "Conversion/RuntimeSetUp.h"
#include "Conversion/Sampling.h"
#include "Conversion/SystemShape.h"
#include "Dialect/Dist/TimeRoles.h"
#include "Dialect/Field/Steering.h"

namespace fusion {

#define GEN_PASS_DEF_DISTTORUNTIME
#include "Conversion/Passes.h.inc"

namespace {

using namespace dist;
using rt::Argument;
using rt::Arguments;

Type convert(Type type) {
  StringRef spelling = llvm::TypeSwitch<Type, StringRef>(type)
                           .Case([](field::TextType) { return "Text"; })
                           .Case([](field::ListType) { return "List"; })
                           .Case([](TableType) { return "const Table *"; })
                           .Case([](SchemeType) { return "const Scheme &"; })
                           .Case([](BufferType) { return "Array &"; })
                           .Default(StringRef());
  return spelling.empty() ? type : rt::ObjectType::get(type.getContext(), spelling);
}

template <class Enum>
Argument enumerator(StringRef scope, Enum value) {
  return Argument::word(scope + "::" + field::stringifyEnum(value));
}

/// Each `lower` makes the calls for one op, just before it, and gives what replaces its result.
/// Buffers keep their type until the end, since their users need to know their axes.
class Lowering {
public:
  Lowering(ModuleOp module, func::FuncOp entry)
      : setUp(module, entry), axes(setUp.axes), b(entry.getLoc(), entry.getContext()) {
    b.setInsertionPointToStart(&entry.front());
    for (auto state : module.getOps<field::StateOp>()) {
      StringRef name = state.getSymName();
      name.consume_front("fusion.");
      if (state.getOrder().empty())
        variables[state.getSymNameAttr()] =
            rt::VariableOp::create(b, rt::named(name, state.getLoc()),
                                   b.getType<rt::VariableType>(convert(state.getType())));
    }
    openOutputs(entry.front());
    entry.walk([&](GatherOp gather) {
      if (!gather.getIndices().empty())
        fetches[gather] = setUp.declareFetch(gather);
    });
  }

  /// Gives false for an op that has no lowering.
  bool replace(Operation *op) {
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
    std::optional<Value> result =
        llvm::TypeSwitch<Operation *, std::optional<Value>>(op)
            .Case<field::ParamOp, field::DefineAxisOp, field::LoadOp, field::StoreOp, field::LoopOp,
                  field::BreakUnlessOp, field::ProgressOp, field::PrintOp, field::CheckOp,
                  field::TextOp, field::SameTextOp, field::ListOp, field::ListCountOp,
                  field::ListItemOp, field::PropertyOp, BufferOp, SwapOp, GetOp, SetOp, PoisonOp,
                  CountOp, CountWhereOp, InterpolateOp, SweepOp, HaloOp, SliceOp, GatherOp, ScanOp,
                  ClearOp, CombineOp, TabulateOp, ReadFileOp, OpenTableOp, RecordOp, TransformOp,
                  MultiplierOp, RedistributeOp, AwaitOp, SchemeOp, LocateOp, SlicesOp,
                  SetOperatorOp, InvertOp, field::OutputStorageOp, field::RestartsOp, field::PollOp,
                  RestoreOp, RelayOp, TileTimeOp, LaterOp, CatchUpOp>(
                [&](auto known) { return lower(known); })
            .Default(std::nullopt);
    if (!result || isa<BufferOp>(op))
      return result.has_value();
    if (*result)
      op->getResult(0).replaceAllUsesWith(*result);
    op->erase();
    return true;
  }

  /// Has the runtime decide on the branch, since a dry run may have made up its condition.
  void vetAlarm(scf::IfOp alarm) {
    b.setInsertionPoint(alarm);
    b.setLoc(alarm.getLoc());
    alarm.getConditionMutable().assign(ask(b.getI1Type(), "heeds", {alarm.getCondition()}));
  }

  void replaceBuffers() {
    for (auto [buffer, array] : setUp.arrays) {
      buffer.replaceAllUsesWith(array);
      buffer.getDefiningOp()->erase();
    }
  }

private:
  /// As late as can be, so that a run that fails in its set-up leaves earlier results alone.
  void openOutputs(Block &body) {
    auto starts = [](Operation *op) {
      auto loop = dyn_cast<field::LoopOp>(op);
      bool found = isa<RecordOp, field::PollOp, func::ReturnOp>(op) || (loop && loop.getTime());
      return found ? WalkResult::interrupt() : WalkResult::advance();
    };
    b.setInsertionPoint(
        &*llvm::find_if(body, [&](Operation &op) { return op.walk(starts).wasInterrupted(); }));
    ask(nullptr, "open_outputs", {});
  }

  Value ask(Type result, const Twine &method, ArrayRef<Argument> arguments) {
    return setUp.call(b, b.getLoc(), result ? convert(result) : result, method, arguments);
  }
  Value call(Type result, const Twine &callee, ArrayRef<Argument> arguments) {
    return rt::createCall(b, b.getLoc(), result, callee, arguments);
  }
  Value compute(Type result, const Twine &callee, ArrayRef<Argument> arguments) {
    return rt::createPureCall(b, b.getLoc(), convert(result), callee, arguments);
  }
  Argument site() { return Argument::site(b.getLoc()); }

  /// Operands may have been replaced by values of other types, so their typed getters are no use.
  static Argument operand(Operation *op, unsigned number) { return op->getOperand(number); }

  Value lower(field::ParamOp op) {
    if (op.getFixed())
      return op->getOperand(0);
    return ask(op.getType(), "param", {op.getName(), operand(op, 0)});
  }

  Value lower(field::DefineAxisOp op) {
    field::AxisOp axis = axes.op(op.getAxisAttr());
    // The twist of a linked axis has become formulas.
    const bool isModes = axis.getPartner() && !axis.wraps();
    Arguments arguments = {
        op.getAxis(),
        enumerator("AxisKind", axis.wraps() ? field::AxisKind::periodic : axis.getKind())};
    if (isModes)
      arguments.emplace_back(axes.number(axis.getPartnerAttr()));
    arguments.insert(arguments.end(), op->operand_begin(), op->operand_end());
    arguments.push_back(site());
    return ask(nullptr, isModes ? "define_modes" : "define_axis", arguments);
  }

  Value lower(field::LoadOp op) {
    return rt::GetOp::create(b, convert(op.getType()), variables.at(op.getStateAttr().getAttr()));
  }

  Value lower(field::StoreOp op) {
    Value variable = variables.at(op.getStateAttr().getAttr()), value = op->getOperand(0);
    if (op.getWhere())
      value = arith::SelectOp::create(b, op.getWhere(), value,
                                      rt::GetOp::create(b, value.getType(), variable));
    rt::SetOp::create(b, variable, value);
    return {};
  }

  Value lower(field::LoopOp op) {
    if (op.getTime())
      ask(nullptr, "begin_stepping", {});
    rt::LoopOp::create(b).getRegion().takeBody(op.getRegion());
    // What has fallen behind is part of the stepping.
    if (auto last = dyn_cast_or_null<CatchUpOp>(op->getNextNode()); last && op.getTime())
      b.setInsertionPointAfter(last);
    return op.getTime() ? ask(nullptr, "end_stepping", {}) : Value();
  }

  Value lower(field::BreakUnlessOp op) {
    rt::BreakUnlessOp::create(b, op.getCondition());
    return {};
  }

  Value lower(field::ProgressOp op) {
    return ask(nullptr, "progress", {op.getStep(), op.getTime(), op.getFraction()});
  }

  Value lower(field::RestartsOp op) { return ask(op.getType(), "restarts", {}); }

  Value lower(RestoreOp op) {
    return ask(nullptr, "restore",
               {setUp.inCheckpointOrder(b, op.getBuffer(), op.getNameAttr()), op.getName()});
  }

  Value lower(field::PollOp op) { return ask(op.getType(), "poll", {op.getStep(), op.getLast()}); }

  Value lower(field::OutputStorageOp op) {
    return ask(nullptr, "set_storage",
               {op.getFile(),
                Argument::braces(Arguments{op.getSingle(), op.getStride(), op.getCompress()})});
  }

  Value lower(field::PrintOp op) {
    for (Value item : op->getOperands())
      ask(nullptr, "print", {item});
    return ask(nullptr, "end_line", {});
  }

  Value lower(field::CheckOp op) {
    return call(nullptr, "require", {setUp.context, op.getCondition(), op.getMessage(), site()});
  }

  Value lower(field::TextOp op) { return compute(op.getType(), "Text", {op.getValue()}); }

  Value lower(field::SameTextOp op) {
    return compute(op.getType(), "same_text", {operand(op, 0), operand(op, 1)});
  }

  Value lower(field::ListOp op) {
    return ask(op.getType(), "make_list", {Argument::braces(op->getOperands())});
  }

  Value lower(field::ListCountOp op) { return compute(op.getType(), "count_of", {operand(op, 0)}); }

  Value lower(field::ListItemOp op) {
    return compute(op.getType(), "item_of", {operand(op, 0), operand(op, 1)});
  }

  Value lower(field::PropertyOp op) {
    return ask(op.getType(), stringifyProperty(op.getKind()), {axes.number(op.getAxisAttr())});
  }

  Value lower(BufferOp op) { return setUp.declareArray(op); }
  Value lower(SwapOp op) { return ask(nullptr, "swap", {op.getLeft(), op.getRight()}); }
  Value lower(SetOp op) { return call(nullptr, "set_value", {op.getBuffer(), op.getValue()}); }
  Value lower(PoisonOp op) { return ask(nullptr, "poison", {op.getBuffer()}); }

  Value lower(GetOp op) {
    if (op->getNumOperands() > 1)
      return sample(op);
    Type stored = op.getBuffer().getType().getElement();
    Value value = call(stored, "value_of<" + rt::spellingOf(stored) + ">", {op.getBuffer()});
    return isSingle(stored) ? compute(op.getType(), "widen", {value}) : value;
  }

  Value lower(CountOp op) {
    return ask(op.getType(), "count", {axes.number(op.getAxisAttr()), pointsWord(op.getHalf())});
  }

  Value lower(CountWhereOp op) {
    return call(op.getType(), "count_where",
                {setUp.context, axes.number(op.getAxisAttr()), pointsWord(op.getHalf()),
                 enumerator("Comparison", op.getComparison()), op.getValue()});
  }

  Value lower(InterpolateOp op) {
    return compute(op.getType(), op.getType().isF64() ? "interpolate" : "interpolate_complex",
                   {operand(op, 0), Argument::braces(op.getPositions())});
  }

  Value tell(Value plan, const Twine &method, ArrayRef<Argument> arguments = {}) {
    return rt::createMethodCall(b, b.getLoc(), nullptr, plan, method, arguments);
  }

  Value lower(SweepOp op) {
    Value plan = setUp.declareSweep(op);
    Arguments launches;
    for (StageOp stage : op.getStages())
      launches.push_back(launch.of(stage));
    return tell(plan, op->hasAttr(deferredAttrName) ? "defer" : "run",
                {Argument::braces(launches)});
  }

  Value lower(TileTimeOp op) {
    launch.feeders = {op.getFeeders().begin(), op.getFeeders().end()};
    return tell(setUp.schedule, "tile_time",
                {axes.layout(Dim{cast<StringAttr>(op.getAxes()[0])}, op),
                 setUp.axisNumbers(op.getAxes()), op.getBytes(), addressesOf(op.getFeeders())});
  }

  Value lower(LaterOp op) {
    OpBuilder inside = b;
    rt::ClosureOp closure = createClosure(inside, op.getLoc());
    closure.setKeeps(true);
    closure->setLoc(rt::named("follower", op.getLoc()));
    closure.getBody()->getOperations().splice(closure.getBody()->end(),
                                              op.getBody()->getOperations());
    return tell(setUp.schedule, "later", {Value(closure)});
  }

  Value lower(CatchUpOp op) {
    return tell(setUp.schedule, op.getOptional() ? "end_step" : "catch_up");
  }

  Value lower(TransformOp op) {
    return tell(setUp.declareTransform(op), "run",
                {launch.of(op.getLoad()), launch.of(op.getStore())});
  }

  Value lower(RelayOp op) {
    Value relay = setUp.declareRelay(op);
    Arguments launches;
    for (auto member : op.getOps<TransformOp>())
      launches.insert(launches.end(), {launch.of(member.getLoad()), launch.of(member.getStore())});
    return tell(relay, "run", {Argument::braces(launches)});
  }

  Value lower(MultiplierOp op) {
    auto filter =
        cast<TransformOp>(*llvm::find_if(op.getSlab().getUsers(), llvm::IsaPred<TransformOp>));
    return tell(setUp.declareTransform(filter), "set_multiplier",
                {launch.of(&op.getBody()->front())});
  }

  Value lower(SchemeOp op) {
    Value scheme = call(convert(op.getType()), "scheme_of",
                        {setUp.context, enumerator("Interpolant", op.getInterpolant()),
                         op.getDegree(), axes.number(op.getAxisAttr()), pointsWord(op.getHalf())});
    scheme.setLoc(rt::named("scheme", op.getLoc()));
    locators[scheme] = locatorOf(op, axes);
    return scheme;
  }

  Value lower(LocateOp op) {
    return createLocate(b, locators.at(op->getOperand(0)), op.getPosition(), op->getOperand(0));
  }

  Value sample(GetOp op) {
    Value buffer = op.getBuffer();
    SmallVector<Value> strides;
    for (size_t dim = 0; dim + 1 < storedDims(buffer).size(); ++dim)
      strides.push_back(compute(b.getI64Type(), "stride_of", {buffer, dim}));
    Type stored = op.getBuffer().getType().getElement();
    Value pointer = call(b.getType<rt::PointerType>(stored, false),
                         "origin_of<" + rt::spellingOf(stored) + ">", {buffer});
    auto parts = createSample(b, createIndexConstant(b, b.getLoc(), 0), pointer, strides,
                              op->getOperands().drop_front(), false);
    parts[0] = call(b.getF64Type(), "vetted", {setUp.context, buffer, parts[0]});
    return parts.size() == 1 ? parts[0]
                             : complex::CreateOp::create(b, op.getType(), parts[0], parts[1]);
  }

  Value lower(SlicesOp op) {
    Value plan = setUp.declareSlices(op);
    Arguments launches;
    for (Operation &step : op.getSteps())
      launches.push_back(launch.of(&step));
    return tell(plan, "run", {Argument::braces(launches)});
  }

  Value lower(SetOperatorOp op) {
    return tell(setUp.solvers.at(op.getSystemAttr()), "set_operator",
                {addressesOf(op.getInputs()), methodArgumentsOf(op)});
  }

  Value lower(InvertOp op) {
    return tell(setUp.solvers.at(op.getSystemAttr()), "solve",
                {addressesOf(op.getUnknowns()), addressesOf(op.getRights())});
  }

  Value lower(RedistributeOp op) { return tell(setUp.declareRedistribution(op), "run"); }

  Value lower(HaloOp op) {
    if (op->hasAttr(deferredAttrName))
      return tell(setUp.schedule, "fill", setUp.useHalo(op));
    return tell(setUp.declareHalo(op), "fill", {op.getBuffer(), addressesOf(op.getGivens())});
  }

  Value lower(SliceOp op) {
    return tell(op->hasAttr(deferredAttrName) ? setUp.schedule : setUp.context, "slice",
                {op.getTarget(), op.getSource(), setUp.axisNumbers(op.getAxes()),
                 Argument::braces(op.getIndices()), site()});
  }

  Value lower(GatherOp op) {
    if (Value fetch = fetches.lookup(op))
      return tell(fetch, "run");
    return ask(nullptr, "gather", {op.getTarget(), op.getSource(), site()});
  }

  Value lower(ScanOp op) {
    return ask(nullptr, "scan", {op.getBuffer(), axes.number(op.getAxisAttr()), site()});
  }

  Value lower(ClearOp op) {
    return ask(nullptr, "clear", {op.getBuffer(), enumerator("Combiner", op.getCombiner())});
  }

  Value lower(CombineOp op) {
    Value plan = reductions[op.getBuffers()[0]] = setUp.declareReduction(op);
    return tell(plan, op.getDeferred() ? "start" : "run");
  }

  Value lower(AwaitOp op) { return tell(reductions.at(op.getBuffers()[0]), "finish"); }

  Value lower(TabulateOp op) {
    return ask(nullptr, "tabulate", {op.getBuffer(), enumerator("Profile", op.getProfile())});
  }

  Value lower(ReadFileOp op) {
    Arguments arguments(op->operand_begin(), op->operand_end());
    arguments.push_back(site());
    return ask(nullptr, "read", arguments);
  }

  Value lower(OpenTableOp op) {
    auto scales = op.getScales().getAsRange<StringAttr>();
    Arguments arguments = {operand(op, 0), operand(op, 1),
                           Argument::word(op.getComplex() ? "Element::complex" : "Element::real"),
                           Argument::braces(Arguments(scales.begin(), scales.end()))};
    if (op.getRecord())
      arguments.insert(arguments.end(), {operand(op, 2), tableHolders++});
    arguments.push_back(site());
    return ask(op.getType(), "open_table", arguments);
  }

  Value lower(RecordOp op) {
    if (const bool waits = op.getOutput() == field::hostName;
        waits || op.getOutput() == field::checkpointName) {
      auto output = SymbolTable::lookupNearestSymbolFrom<field::OutputOp>(op, op.getOutputAttr());
      Arguments items;
      for (auto [item, name] :
           llvm::zip(op.getItems(), output.getNames().getAsRange<StringAttr>())) {
        const Argument array = Argument::address(setUp.inCheckpointOrder(b, item, name));
        items.push_back(waits ? Argument::braces({name, array}) : array);
      }
      return ask(nullptr, waits ? "await_host" : "checkpoint",
                 {op.getStep(), op.getTime(), Argument::braces(items)});
    }
    return ask(nullptr, "record",
               {setUp.outputs.at(op.getOutputAttr().getAttr()), op.getStep(), op.getTime(),
                addressesOf(op.getItems())});
  }

  RuntimeSetUp setUp;
  const Axes &axes;
  ImplicitLocOpBuilder b;
  Launches launch{setUp, b};
  DenseMap<StringAttr, Value> variables;
  DenseMap<Value, Value> reductions;     ///< By their first buffer.
  DenseMap<Value, std::string> locators; ///< For each scheme.
  DenseMap<Operation *, Value> fetches;  ///< For each gather with indices.
  int tableHolders = 0;
};

bool needsLowering(Operation *op) {
  return isa<field::FieldDialect, DistDialect>(op->getDialect()) &&
         !isa<field::DeclarationsOp, AccessOp>(op) && !isa<ModuleOp>(op->getParentOp()) &&
         !holdsSteps(op->getParentOp());
}

/// What is left once every statement is a call: the declarations' shell, symbols and signatures.
void removeScaffolding(ModuleOp module) {
  module.walk([](field::DeclarationsOp op) {
    op->getBlock()->getOperations().splice(op->getIterator(), op.getBody()->getOperations());
    op.erase();
  });
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function) {
      op.erase();
      continue;
    }
    for (BlockArgument argument : function.getArguments())
      argument.setType(convert(argument.getType()));
    function.setType(Builder(module).getFunctionType(function.front().getArgumentTypes(), {}));
  }
  rt::eraseDeadOps(module);
}

struct DistToRuntime : impl::DistToRuntimeBase<DistToRuntime> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<Operation *> ops;
    module.walk([&](Operation *op) {
      if (op != module && needsLowering(op))
        ops.push_back(op);
    });
    auto entry = module.lookupSymbol<func::FuncOp>(field::entryName);
    if (!entry) {
      emitError(module.getLoc()) << "the module has no function @" << field::entryName;
      return signalPassFailure();
    }
    Lowering lowering(module, entry);
    for (Operation *op : ops)
      if (!lowering.replace(op)) {
        op->emitOpError("cannot be lowered");
        return signalPassFailure();
      }
    entry.walk([&](scf::IfOp branch) {
      if (branch->removeAttr(field::arrayAlarmAttrName))
        lowering.vetAlarm(branch);
    });
    lowering.replaceBuffers();
    removeScaffolding(module);
  }
};

} // namespace
} // namespace fusion
