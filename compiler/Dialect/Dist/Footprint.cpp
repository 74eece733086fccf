#include "Dialect/Dist/Footprint.h"

namespace fusion::dist {
namespace {

Footprint footprintOf(ReadOp read, StageOp stage, const Axes &axes) {
  Dims dims = stage.getDims();
  Extents domain = unpack(stage.getExtents());
  Footprint footprint{&read.getBufferMutable(), {}, false};
  int away = 0;
  for (auto [dim, offset] : llvm::zip(storedDims(read.getBuffer()), read.getOffsets())) {
    if (llvm::is_contained(read.getPicked(), dim.axis)) {
      footprint.extents.push_back(axes.own(dim));
      continue;
    }
    unsigned position = positionOf(dims, dim.axis);
    const Extent &from = domain[position];
    int64_t halves = 2 * offset + axes.phase(dim) - axes.phase(dims[position]);
    Extent extent{std::max<int64_t>(from.low - offset, 0), std::max<int64_t>(from.high + offset, 0),
                  from.reachLow - halves, from.reachHigh + halves};
    away += !extent.isOwn() || (!axes.wraps(dim.axis) && extent.passesAnEnd());
    footprint.extents.push_back(extent);
  }
  footprint.corners = away > 1;
  return footprint;
}

/// The source of a slice or gather is read wherever the target is needed.
Footprint footprintOfCopy(OpOperand &source, Value target, const Axes &axes) {
  Footprint footprint{&source, axes.own(storedDims(source.get())), false};
  if (ArrayAttr needed = bufferOf(target).getExtentsAttr())
    for (auto [dim, extent] : llvm::zip(storedDims(target), unpack(needed)))
      footprint.extents[positionOf(storedDims(source.get()), dim.axis)].include(extent);
  auto away = [](const Extent &extent) { return !extent.isOwn() || extent.passesAnEnd(); };
  footprint.corners = llvm::count_if(footprint.extents, away) > 1;
  return footprint;
}

} // namespace

SmallVector<Footprint> footprintsOf(Operation *op, const Axes &axes) {
  SmallVector<Footprint> footprints;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](StageOp stage) {
        for (auto read : stage.getBody()->getOps<ReadOp>())
          footprints.push_back(footprintOf(read, stage, axes));
      })
      .Case<TransformOp, MultiplierOp, SlicesOp>([&](auto holder) {
        for (Operation &stage : *holder.getBody())
          footprints.append(footprintsOf(&stage, axes));
      })
      .Case<SliceOp, RedistributeOp>([&](auto copy) {
        footprints.push_back(footprintOfCopy(copy.getSourceMutable(), copy.getTarget(), axes));
      })
      .Case([&](GatherOp gather) {
        footprints.push_back(footprintOfCopy(gather.getSourceMutable(), gather.getTarget(), axes));
        for (OpOperand &index : gather.getIndicesMutable())
          footprints.push_back({&index, axes.own(storedDims(index.get())), false});
      })
      .Case<RecordOp, FitOp, DisplaceOp, SetOperatorOp, InvertOp>([&](Operation *reader) {
        for (OpOperand &use : reader->getOpOperands())
          if (isa<BufferType>(use.get().getType()) &&
              (isa<RecordOp>(reader) || hasEffect<MemoryEffects::Read>(reader, use.get())))
            footprints.push_back({&use, axes.own(storedDims(use.get())), false});
      });
  return footprints;
}

SmallVector<Value> outputsOf(StageOp stage) {
  SmallVector<Value> outputs;
  for (Operation &op : *stage.getBody())
    if (isa<WriteOp, AccumulateOp>(op))
      outputs.push_back(op.getOperand(0));
  return outputs;
}

llvm::MapVector<Value, Spread> spreadsOf(StageOp stage) {
  const Dims dims = stage.getDims();
  llvm::MapVector<Value, Spread> spreads;
  for (auto read : stage.getBody()->getOps<ReadOp>()) {
    Spread here(dims.size());
    for (auto [dim, offset] : llvm::zip(storedDims(read.getBuffer()), read.getOffsets()))
      if (!llvm::is_contained(read.getPicked(), dim.axis))
        here[positionOf(dims, dim.axis)] = {offset, offset};
    Spread &spread = spreads.try_emplace(read.getBuffer(), here).first->second;
    for (auto [range, point] : llvm::zip(spread, here))
      range = {std::min(range.first, point.first), std::max(range.second, point.second)};
  }
  return spreads;
}

bool readsElsewhere(StageOp stage, Value buffer) {
  return llvm::any_of(stage.getBody()->getOps<ReadOp>(), [&](ReadOp read) {
    return bufferOf(read.getBuffer()) == bufferOf(buffer) && !read.isHere();
  });
}

bool needsAllOf(StageOp reader, StageOp writer) {
  SmallVector<Value> outputs = outputsOf(writer);
  auto isOutput = [&](Value buffer) { return llvm::is_contained(outputs, buffer); };
  return llvm::any_of(reader.getBody()->getOps<ReadOp>(), [&](ReadOp read) {
    auto view = read.getBuffer().getDefiningOp<ViewOp>();
    return (!read.getPicked().empty() && isOutput(bufferOf(read.getBuffer()))) ||
           (view && llvm::any_of(view.getGivens(), isOutput));
  });
}

bool needDifferentGhosts(Operation *left, Operation *right) {
  DenseMap<Value, ViewOp> views;
  bool differ = false;
  for (Operation *reader : {left, right})
    reader->walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (auto view = operand.getDefiningOp<ViewOp>())
          differ |=
              !llvm::equal(views.try_emplace(view.getBuffer(), view).first->second.getGivens(),
                           view.getGivens());
    });
  return differ;
}

SmallVector<StringAttr> serialAxesOf(StageOp stage) {
  SmallVector<StringAttr> serial;
  for (auto axis : stage.getAxes().getAsRange<StringAttr>())
    if (llvm::any_of(stage.getBody()->getOps<AccumulateOp>(), [&](AccumulateOp accumulate) {
          ArrayRef<Dim> kept = storedDims(accumulate.getBuffer());
          return !kept.empty() && !field::pointsAlong(kept, axis);
        }))
      serial.push_back(axis);
  return serial;
}

int64_t bytesOf(Type element) {
  if (element.isInteger(1))
    return 1;
  return (isa<ComplexType>(element) ? 16 : 8) / (isSingle(element) ? 2 : 1);
}

int64_t costOf(field::MapOp map) {
  using enum field::MapKind;
  bool complex = isa<ComplexType>(field::elementOf(map.getInputs().back()));
  // clang-format off
  switch (map.getKind()) {
  case convert: case real: case imag: return 0;
  case mul: return complex ? 4 : 1;
  case abs: return complex ? 2 * dearCost : 1;
  case select: case add: case sub: case neg: case min: case max: case conj: case fma: case sign:
  case eq: case ne: case lt: case le: case gt: case ge:
  case logical_and: case logical_or: case logical_not:
    return complex ? 2 : 1;
  case div: case floor_div: case mod: case sqrt: case floor: case ceil: case round: case hash:
  case unit:
    return complex ? 2 * dearCost : dearCost;
  default: return 4 * dearCost;
  }
  // clang-format on
}

/// Those of the real operations that it stands for. Comparisons and signs are not arithmetic.
static int64_t flopsOf(field::MapOp map) {
  using enum field::MapKind;
  if (map.getType().isInteger() ||
      llvm::is_contained({convert, real, imag, select, neg, conj, sign}, map.getKind()))
    return 0;
  if (!isa<ComplexType>(map.getType()))
    return map.getKind() == fma ? 2 : 1;
  return llvm::is_contained({add, sub}, map.getKind()) ? 2 : 6;
}

/// Adds up a stage's operations, with a count for each of its maps.
static int64_t operationsOf(StageOp stage, function_ref<int64_t(field::MapOp)> countOf) {
  int64_t flops = 0;
  for (Operation &op : *stage.getBody())
    if (auto map = dyn_cast<field::MapOp>(op))
      flops += countOf(map);
    else if (isa<AccumulateOp>(op))
      ++flops;
    else if (isa<LocateOp>(op))
      flops += 2 * dearCost;
    else if (auto read = dyn_cast<ReadOp>(op); read && !read.getFeet().empty())
      flops += int64_t{2} << 2 * read.getFeet().size();
  return flops;
}

int64_t flopsOf(StageOp stage) {
  return operationsOf(stage, [](field::MapOp map) { return flopsOf(map); });
}

int64_t costOf(StageOp stage) {
  return operationsOf(
      stage, [](field::MapOp map) { return costOf(map) + (map.getKind() == field::MapKind::fma); });
}

SmallVector<int64_t> bytesMovedBy(SweepOp sweep) {
  DenseSet<Value> read, written;
  SmallVector<int64_t> bytes;
  for (StageOp stage : sweep.getStages()) {
    int64_t &own = bytes.emplace_back();
    for (Operation &op : *stage.getBody()) {
      if (!isa<ReadOp, WriteOp>(op) || storedDims(op.getOperand(0)).size() < stage.getAxes().size())
        continue;
      Value buffer = op.getOperand(0);
      bool fresh = isa<WriteOp>(op) ? written.insert(buffer).second
                                    : !written.contains(buffer) && read.insert(buffer).second;
      own += fresh ? bytesOf(bufferOf(buffer).getType().getElement()) : 0;
    }
  }
  return bytes;
}

int64_t bytesHeldBy(Operation *root, size_t rank) {
  DenseSet<Value> seen;
  int64_t bytes = 0;
  root->walk([&](Operation *op) {
    for (Value operand : op->getOperands()) {
      if (!isa<BufferType>(operand.getType()) || isa<HaloOp>(op))
        continue;
      BufferOp buffer = bufferOf(operand);
      if (storedDims(buffer).size() >= rank && buffer.getStorage() != Storage::slab &&
          seen.insert(buffer).second)
        bytes += bytesOf(buffer.getType().getElement());
    }
  });
  return bytes;
}

} // namespace fusion::dist
