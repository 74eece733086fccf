#include "Dialect/Dist/Passes.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace fusion::dist {

#define GEN_PASS_DEF_NARROWBUFFERS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// Whether a map's result is about as accurate as its inputs, whatever they are.
bool isPlain(field::MapOp map) {
  using enum field::MapKind;
  return llvm::is_contained(
      {add, sub, mul, div, neg, fma, abs, min, max, sqrt, select, conj, real, imag, convert},
      map.getKind());
}

bool holdsReals(BufferOp buffer) { return !buffer.getType().getElement().isInteger(); }

/// How data flows among buffers, and among the scalars inside stages.
class Flow {
public:
  explicit Flow(ModuleOp module) {
    module.walk([&](Operation *op) { note(op); });
    spread(rounded, users, {});
    exacting.remove_if([&](Value value) { return rounded.contains(value); });
    spread(exacting, sources, rounded);
  }

  /// Buffers that are copied to each other share their precision.
  bool isSingle(Value buffer) const {
    auto any = [&](auto has) { return llvm::any_of(alike.members(buffer), has); };
    if (any([&](Value member) { return pinned.contains(member) || exacting.contains(member); }))
      return false;
    return any([](Value member) { return bufferOf(member).getStorage() == Storage::state; }) ||
           !any([&](Value member) { return solved.contains(member); });
  }

private:
  using Edges = DenseMap<Value, SmallVector<Value, 2>>;

  static void spread(SetVector<Value> &found, const Edges &edges, const SetVector<Value> &stops) {
    for (size_t next = 0; next < found.size(); ++next)
      for (Value value : edges.lookup(found[next]))
        if (!stops.contains(value))
          found.insert(value);
  }

  void link(Value from, Value to) {
    users[from].push_back(to);
    sources[to].push_back(from);
  }

  void pin(Value buffer) {
    pinned.insert(buffer);
    exacting.insert(buffer);
  }

  void noteBuffer(BufferOp buffer) {
    alike.insert(buffer);
    if (buffer.getStorage() == Storage::slab)
      pinned.insert(buffer);
    else if (buffer.getStorage() == Storage::state && holdsReals(buffer))
      rounded.insert(buffer);
  }

  void noteTransform(TransformOp transform) {
    auto slabsIn = [](StageOp stage) {
      SmallVector<Value> slabs;
      stage.walk([&](Operation *op) {
        if (isa<ReadOp, WriteOp>(op) && bufferOf(op->getOperand(0)).getStorage() == Storage::slab)
          slabs.push_back(op->getOperand(0));
      });
      return slabs;
    };
    for (Value input : slabsIn(transform.getLoad()))
      for (Value result : slabsIn(transform.getStore()))
        link(input, result);
  }

  void note(Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](BufferOp buffer) { noteBuffer(buffer); })
        .Case([&](TransformOp transform) { noteTransform(transform); })
        .Case<SwapOp, RedistributeOp, GatherOp, SliceOp>([&](auto) {
          alike.unionSets(op->getOperand(0), op->getOperand(1));
          link(op->getOperand(1), op->getOperand(0));
          if (isa<SwapOp>(op))
            link(op->getOperand(0), op->getOperand(1));
        })
        .Case<FitOp, DisplaceOp, WriteOp>([&](auto) {
          link(op->getOperand(1), op->getOperand(0));
          if (auto displace = dyn_cast<DisplaceOp>(op))
            exacting.insert(displace.getDistance());
        })
        .Case([&](ReadOp read) { link(read.getBuffer(), read); })
        .Case<SetOp, ClearOp, ScanOp, TabulateOp, MultiplierOp>(
            [&](auto) { pin(op->getOperand(0)); })
        .Case([&](SetOperatorOp setUp) {
          for (Value input : setUp.getInputs())
            pin(input);
        })
        .Case([&](InvertOp invert) {
          for (Value input : invert.getInputs())
            pin(input);
          exacting.insert_range(invert.getRights());
          auto system =
              SymbolTable::lookupNearestSymbolFrom<field::SystemOp>(invert, invert.getSystemAttr());
          if (cast<StringAttr>(system.getMethods()[0]) != "banded")
            solved.insert_range(invert.getRights());
        })
        .Case<AccumulateOp, LocateOp, InterpolateOp, RecordOp>(
            [&](auto) { exacting.insert_range(op->getOperands()); })
        .Case<field::MapOp, complex::CreateOp>([&](auto) {
          auto map = dyn_cast<field::MapOp>(op);
          for (Value input : op->getOperands()) {
            link(input, op->getResult(0));
            if (map && !isPlain(map))
              exacting.insert(input);
          }
        });
  }

  Edges users, sources;
  llvm::EquivalenceClasses<Value> alike;
  DenseSet<Value> pinned;    ///< The runtime takes these only in double precision.
  DenseSet<Value> solved;    ///< And would have to copy these.
  SetVector<Value> rounded;  ///< What depends on a field, other than through a reduction.
  SetVector<Value> exacting; ///< What does not, and whose last digits may matter.
};

struct NarrowBuffers : impl::NarrowBuffersBase<NarrowBuffers> {
  void runOnOperation() override {
    const Flow flow(getOperation());
    Type single = Float32Type::get(&getContext());
    getOperation().walk([&](BufferOp buffer) {
      if (!holdsReals(buffer) || !flow.isSingle(buffer))
        return;
      BufferType type = buffer.getType();
      buffer.getResult().setType(BufferType::get(
          &getContext(), isa<ComplexType>(type.getElement()) ? ComplexType::get(single) : single,
          type.getDims()));
    });
  }
};

} // namespace
} // namespace fusion::dist
