#include "Dialect/Dist/Copies.h"
#include "Dialect/Dist/Passes.h"

#include "llvm/ADT/EquivalenceClasses.h"

#include <cmath>

namespace fusion::dist {

#define GEN_PASS_DEF_CHOOSELAYOUTS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// The points that an axis is taken to have.
constexpr double axisSize = 16;
/// What computing a point on every rank costs, against sending it.
constexpr double replicationCost = 0.25;
/// The most times that the search follows an access, on average. It bounds compile time.
constexpr size_t mostVisits = 4000;

/// Ops that must share a layout.
struct Group {
  SmallVector<Operation *> ops;
  Dims dims; ///< Of the largest.
  SmallVector<int64_t> allowed;
};

/// The axes that an op works on, or none if it has no layout of its own.
Dims workDims(Operation *op) {
  if (auto stage = dyn_cast<StageOp>(op))
    return stage.getDims();
  if (auto combine = dyn_cast<CombineOp>(op))
    return {Dim{cast<StringAttr>(combine.getAxes()[0])}};
  if (isa<SliceOp, GatherOp>(op))
    return Dims(storedDims(op->getOperand(1)));
  if (isa<ClearOp, ScanOp, TabulateOp, ReadFileOp, RestoreOp, FitOp, DisplaceOp, GetOp>(op))
    return Dims(storedDims(op->getOperand(0)));
  Dims largest;
  if (isa<SetOperatorOp, InvertOp>(op))
    for (Value operand : op->getOperands())
      if (isa<BufferType>(operand.getType()) && storedDims(operand).size() > largest.size())
        largest = Dims(storedDims(operand));
  return largest;
}

/// Coefficients, or what has been gathered for them; or else null.
Value immovableSourceOf(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<FootType>))
    return op->getOperand(0);
  auto fit = dyn_cast<FitOp>(op);
  return fit && !bufferOf(fit.getSource()).getUnsplit().empty() ? fit.getSource() : Value();
}

/// A temporary has one layout while it is being made, and a filter or a solver has one throughout.
SmallVector<Group> groupsOf(func::FuncOp function, const Axes &axes) {
  llvm::EquivalenceClasses<const void *> ties;
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    Dims dims = workDims(op);
    if (dims.empty() || axes.choices(dims[0].axis).empty() ||
        op->getParentOfType<field::DeclarationsOp>())
      return;
    ops.push_back(op);
    ties.insert(op);
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (isa<BufferType>(operand.getType()) && hasEffect<MemoryEffects::Write>(inner, operand) &&
            bufferOf(operand).getStorage() != Storage::state)
          ties.unionSets(op, operand.getAsOpaquePointer());
      if (Value source = immovableSourceOf(inner))
        ties.unionSets(op, source.getAsOpaquePointer());
    });
    if (auto filter = dyn_cast<TransformOp>(op->getParentOp()); filter && filter.getMultiplier())
      ties.unionSets(op, filter.getMultiplier().getAsOpaquePointer());
    if (isa<SetOperatorOp, InvertOp>(op))
      ties.unionSets(op, op->getAttr("system").getAsOpaquePointer());
  });

  llvm::MapVector<const void *, Group> groups;
  for (Operation *op : ops) {
    Group &group = groups[ties.getLeaderValue(op)];
    group.ops.push_back(op);
    if (auto suited = cast_if_present<DenseI64ArrayAttr>(op->removeAttr(choicesAttrName)))
      group.allowed.assign(suited.asArrayRef().begin(), suited.asArrayRef().end());
    if (Dims dims = workDims(op);
        dims.size() > group.dims.size() || isa<TransformOp>(op->getParentOp()))
      group.dims = dims;
  }
  for (auto &[leader, group] : groups) {
    ArrayRef<int64_t> choices = axes.choices(group.dims[0].axis);
    if (group.allowed.empty())
      group.allowed = llvm::filter_to_vector(choices, [&](int64_t layout) {
        return !axes.isForeign(axes.axesOf(layout), group.dims);
      });
    if (group.allowed.empty())
      group.allowed = {choices.front()};
  }
  return llvm::to_vector(llvm::make_second_range(groups));
}

class Search {
public:
  /// A layout for each group.
  using Choice = SmallVector<int64_t>;

  Search(func::FuncOp function, const Axes &axes)
      : groups(groupsOf(function, axes)), axes(axes), parts(Copies(function, axes).parts()),
        affected(groups.size()) {
    for (auto [number, group] : llvm::enumerate(groups))
      for (Operation *op : group.ops)
        numbers[op] = number;
    for (auto [number, part] : llvm::enumerate(parts)) {
      accesses += part.size();
      for (const Access &access : part.accessesOf(function)) {
        if (!access.owner)
          continue;
        affected[numbers.at(access.owner)].insert(number);
        if (auto transform = dyn_cast<TransformOp>(access.owner->getParentOp()))
          affected[numbers.at(transform.getLoad())].insert(number);
      }
    }
  }

  /// Starts from each layout in turn, since moving one op at a time rarely moves a whole chain.
  Choice run() {
    std::set<int64_t> layouts;
    for (const Group &group : groups)
      layouts.insert(group.allowed.begin(), group.allowed.end());
    Choice best;
    double least = INFINITY;
    for (int64_t layout : layouts)
      for (bool follows : {false, true}) {
        Choice choice = startFrom(layout, follows);
        const double cost = improve(choice, mostVisits * accesses / (2 * layouts.size()));
        if (cost < least)
          std::tie(best, least) = std::pair(choice, cost);
      }
    return best;
  }

  const SmallVector<Group> groups;

private:
  /// Everything takes one layout if it can, or else follows the last op that could not.
  Choice startFrom(int64_t layout, bool follows) const {
    Choice choice;
    SmallVector<int64_t> recent = {layout};
    for (const Group &group : groups) {
      const auto *found = llvm::find_if(
          recent, [&](int64_t known) { return llvm::is_contained(group.allowed, known); });
      choice.push_back(found != recent.end() ? *found : group.allowed.front());
      if (follows && (isa<TransformOp>(group.ops.back()->getParentOp()) ||
                      isa<FitOp, DisplaceOp>(group.ops.front())))
        recent.insert(recent.begin(), choice.back());
    }
    return choice;
  }

  /// Moves one group at a time, and follows only the parts that this affects. Gives the cost.
  double improve(Choice &choice, size_t mostWork) const {
    // A trifle for each step down the order of declaration breaks ties.
    const double trifle = 1e-3 / static_cast<double>(std::max<size_t>(choice.size(), 1));
    auto costs =
        llvm::map_to_vector(parts, [&](const Copies &part) { return costOf(part, choice); });
    size_t work = 0;
    for (bool better = true; std::exchange(better, false);)
      for (auto [layout, group, own] : llvm::zip(choice, groups, affected))
        for (int64_t other : group.allowed) {
          if (other == layout || work > mostWork)
            continue;
          const int64_t old = std::exchange(layout, other);
          double change = 0;
          SmallVector<double> tried;
          for (size_t part : own) {
            change += tried.emplace_back(costOf(parts[part], choice)) - costs[part];
            work += parts[part].size();
          }
          if (change + trifle * static_cast<double>(other - old) >= 0) {
            layout = old;
            continue;
          }
          for (auto [part, cost] : llvm::zip(own, tried))
            costs[part] = cost;
          better = true;
        }
    return llvm::sum_of(costs) + trifle * static_cast<double>(llvm::sum_of(choice));
  }

  double costOf(const Copies &part, const Choice &choice) const {
    auto layoutOf = [&](Operation *op) { return choice[numbers.at(op)]; };
    auto size = [](ArrayRef<Dim> dims) { return std::pow(axisSize, dims.size()); };
    double cost = 0;
    part.follow(
        layoutOf,
        [&](Value buffer, int64_t, int64_t, OpBuilder::InsertPoint, double weight) {
          // Moving a field, rather than the result that is assigned to it, saves a buffer.
          const bool isResult = bufferOf(buffer).getStorage() == Storage::exchanged;
          // A gathered copy is larger than its source, and must be filled whole if it is to move.
          const int times = bufferOf(buffer).getUnsplit().empty() ? 1 : 2;
          cost += weight * size(storedDims(buffer)) * times * (isResult ? 1.01 : 1);
        },
        [&](Operation *statement, const Access &access, int64_t layout, double weight) {
          if (!access.writes)
            return;
          ArrayRef<Dim> dims = groups[numbers.at(access.owner)].dims;
          if (llvm::none_of(dims,
                            [&](Dim d) { return llvm::is_contained(axes.axesOf(layout), d.axis); }))
            cost += replicationCost * weight * size(dims);
          // A transform between layouts moves its data, but may be doing so anyway.
          if (auto transform = dyn_cast<TransformOp>(statement))
            cost += (layoutOf(transform.getLoad()) != layout) * weight * size(dims) / 2;
        });
    return cost;
  }

  const Axes &axes;
  SmallVector<Copies, 0> parts;
  SmallVector<SetVector<size_t>, 0> affected; ///< The parts whose cost depends on each group.
  size_t accesses = 0;
  DenseMap<Operation *, size_t> numbers;
};

struct ChooseLayouts : impl::ChooseLayoutsBase<ChooseLayouts> {
  void runOnOperation() override {
    Axes axes(getOperation());
    Builder builder(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      Search search(function, axes);
      for (auto [group, layout] : llvm::zip(search.groups, search.run()))
        for (Operation *op : group.ops)
          op->setAttr(layoutAttrName, builder.getI64IntegerAttr(layout));
    }
  }
};

} // namespace
} // namespace fusion::dist
