#include "Dialect/Dist/LayoutChoices.h"

#include "Dialect/Dist/Advection.h"
#include "Dialect/Dist/Copies.h"

namespace fusion::dist {
namespace {

using AxisList = SetVector<Attribute>;

/// The input or the result of a transform.
struct Side {
  Operation *transform;
  StringLiteral attribute;
  ArrayRef<Dim> dims;
  ArrayAttr whole; ///< The axes that had better not be split.
  SmallVector<int64_t> suited = {};
};

SmallVector<Side> sidesOf(ArrayRef<Operation *> transforms) {
  SmallVector<Side> sides;
  for (Operation *op : transforms) {
    if (advectedAxes(op))
      continue;
    auto filter = dyn_cast<field::FilterOp>(op);
    auto axes = [&](StringRef name) {
      return filter ? filter.getAxes() : op->getAttrOfType<ArrayAttr>(name);
    };
    ArrayRef<Dim> result = field::dimsOf(op->getResult(0));
    sides.push_back(
        {op, choicesAttrName, filter ? result : field::dimsOf(op->getOperand(0)), axes("sources")});
    sides.push_back({op, resultChoicesAttrName, result, axes("targets")});
  }
  return sides;
}

/// The band solves whose unknowns are of a family, with the axes that they couple.
SmallVector<Side> bandSolvesOf(ModuleOp module, function_ref<bool(StringAttr)> inFamily) {
  SmallVector<Side> sides;
  const SymbolTable symbols(module);
  module.walk([&](field::InvertOp invert) {
    auto system = symbols.lookup<field::SystemOp>(invert.getSystem());
    ArrayRef<Dim> dims = field::dimsOf(invert.getRights()[0]);
    if (cast<StringAttr>(system.getMethods()[0]) != "banded" || dims.empty() ||
        !inFamily(dims[0].axis))
      return;
    SmallVector<Attribute> coupled;
    for (auto axis : system.getAxes().getAsRange<field::SystemAxisAttr>())
      if (axis.getCoupling() != field::Coupling::none)
        coupled.push_back(axis.getAxis());
    sides.push_back({invert, choicesAttrName, dims, Builder(module).getArrayAttr(coupled)});
  });
  return sides;
}

class Family {
public:
  Family(ModuleOp module, function_ref<bool(StringAttr)> contains)
      : axes(module), contains(contains), all(module.getOps<field::DecomposeOp>()) {
    for (auto [number, layout] : llvm::enumerate(all))
      if (llvm::any_of(layout.getAxes().getAsRange<StringAttr>(), contains))
        numbers.push_back(number);
  }

  /// Gives each array some layout that is not foreign to it, the largest first.
  void coverSpaces(ModuleOp module) {
    SetVector<Type> types;
    module.walk([&](Operation *op) { types.insert_range(op->getResultTypes()); });
    for (auto state : module.getOps<field::StateOp>())
      types.insert(state.getType());
    for (size_t rank = field::maxRank; rank > 0; --rank)
      for (Type type : types) {
        ArrayRef<Dim> dims = field::dimsOf(type);
        if (dims.size() == rank && contains(dims[0].axis) && nativeTo(dims).empty())
          deriveForSpace(dims);
      }
  }

  /// Those that leave the side's axes whole; failing that, those that have another axis to split;
  /// failing that, a new one.
  void suit(Side &side) {
    SmallVector<int64_t> native = nativeTo(side.dims);
    side.suited = llvm::filter_to_vector(native, [&](int64_t number) {
      return llvm::none_of(axesOf(number),
                           [&](Attribute axis) { return llvm::is_contained(side.whole, axis); });
    });
    if (side.suited.empty())
      side.suited = llvm::filter_to_vector(
          native, [&](int64_t number) { return !freeAxes(number, side).empty(); });
    if (!side.suited.empty())
      return;
    side.suited = native.empty() ? numbers : native;
    AxisList batch;
    for (Dim dim : field::without(side.dims, side.whole))
      batch.insert(dim.axis);
    if (!batch.empty())
      side.suited = {derive(batch, side.suited.front(), side.dims)};
  }

  /// Those that can split the side, and never along its axes.
  SmallVector<int64_t> keepingWhole(const Side &side) {
    return llvm::filter_to_vector(nativeTo(side.dims), [&](int64_t number) {
      return !freeAxes(number, side).empty() && llvm::none_of(side.whole, [&](Attribute axis) {
        return llvm::is_contained(axesOf(number), axis);
      });
    });
  }

  /// Derives a layout for the first of some advections, if it has none. That also serves those that
  /// follow it, while two axes remain to split.
  void provideFor(ArrayRef<Side> sides) {
    const Side &first = sides.front();
    if (!keepingWhole(first).empty())
      return;
    Dims batch = field::without(first.dims, first.whole);
    for (const Side &next : sides.drop_front()) {
      const Dims rest = field::without(batch, next.whole);
      if (next.dims != first.dims || rest.size() < 2)
        break;
      if (keepingWhole(next).empty())
        batch = rest;
    }
    ArrayAttr model = axesOf(numbers.front());
    llvm::sort(batch, [&](Dim a, Dim b) {
      return std::pair(llvm::find(model, a.axis), axes.number(a.axis)) <
             std::pair(llvm::find(model, b.axis), axes.number(b.axis));
    });
    AxisList list;
    for (Dim dim : batch)
      list.insert(dim.axis);
    derive(list, numbers.front(), {});
  }

  /// Transforms may share a layout only if it has an axis that is free in them all.
  void separate(MutableArrayRef<Side> sides) {
    for (int64_t number : SmallVector<int64_t>(numbers)) {
      AxisList common(axesOf(number).begin(), axesOf(number).end());
      SmallVector<Side *> sharing;
      for (Side &side : sides)
        if (AxisList free = freeAxes(number, side);
            side.suited.front() == number && !free.empty()) {
          common.remove_if([&](Attribute axis) { return llvm::is_contained(side.whole, axis); });
          sharing.push_back(&side);
        }
      if (common.empty())
        for (Side *side : sharing)
          side->suited = {derive(freeAxes(number, *side), number, side->dims)};
    }
  }

  SmallVector<int64_t> numbers;

private:
  ArrayAttr axesOf(int64_t number) { return all[number].getAxes(); }

  SmallVector<int64_t> nativeTo(ArrayRef<Dim> dims) {
    return llvm::filter_to_vector(
        numbers, [&](int64_t number) { return !axes.isForeign(axesOf(number), dims); });
  }

  AxisList freeAxes(int64_t number, const Side &side) {
    AxisList free;
    for (auto axis : axesOf(number).getAsRange<StringAttr>())
      if (field::pointsAlong(side.dims, axis) && !llvm::is_contained(side.whole, axis))
        free.insert(axis);
    return free;
  }

  /// The first layout's axes where the array has them, and then those that are transformed.
  void deriveForSpace(ArrayRef<Dim> dims) {
    AxisList list;
    for (auto axis : axesOf(numbers.front()).getAsRange<StringAttr>())
      if (field::pointsAlong(dims, axis))
        list.insert(axis);
    for (Dim dim : dims)
      if (!Axes::isHidden(dim.axis) &&
          (axes.base(dim.axis) != dim.axis || axes.isForeign(axesOf(numbers.front()), dim)))
        list.insert(dim.axis);
    derive(list, numbers.front(), dims);
  }

  /// A layout that prefers some axes, and falls back on those of another when they are too short.
  int64_t derive(AxisList list, int64_t model, ArrayRef<Dim> dims) {
    for (auto axis : axesOf(model).getAsRange<StringAttr>())
      if (field::pointsAlong(dims, axis))
        list.insert(axis);
    OpBuilder builder(all.back().getContext());
    ArrayAttr wanted = builder.getArrayAttr(list.getArrayRef());
    for (int64_t number : numbers)
      if (axesOf(number) == wanted)
        return number;
    if (all.size() >= mostLayouts)
      return model;
    builder.setInsertionPointAfter(all.back());
    field::DecomposeOp first = all[numbers.front()];
    all.push_back(field::DecomposeOp::create(
        builder, first.getLoc(), (first.getName() + "." + Twine(numbers.size() + 1)).str(),
        wanted));
    explain(all.back(), "derived the layout " + all.back().getName() + "[" +
                            llvm::join(wanted.getAsValueRange<StringAttr>(), ", ") + "]");
    return numbers.emplace_back(all.size() - 1);
  }

  Axes axes;
  function_ref<bool(StringAttr)> contains;
  SmallVector<field::DecomposeOp> all;
};

} // namespace

void offerLayouts(ModuleOp module, ArrayRef<Operation *> transforms,
                  function_ref<bool(StringAttr)> inFamily) {
  Family family(module, inFamily);
  if (family.numbers.back() >= static_cast<int64_t>(mostLayouts))
    return;
  family.coverSpaces(module);
  SmallVector<Side> sides = sidesOf(transforms), strict;
  for (Operation *op : transforms)
    if (ArrayAttr along = advectedAxes(op))
      strict.push_back({op, choicesAttrName, field::dimsOf(op->getResult(0)), along});
  for (size_t first = 0; first < strict.size(); ++first)
    family.provideFor(ArrayRef(strict).drop_front(first));
  for (Side &side : sides)
    family.suit(side);
  family.separate(sides);
  if (family.numbers.size() == 1)
    return;
  strict.append(bandSolvesOf(module, inFamily));
  for (Side &side : strict)
    if (side.suited = family.keepingWhole(side); !side.suited.empty())
      sides.push_back(side);
  Builder builder(module);
  for (const Side &side : sides)
    side.transform->setAttr(side.attribute, builder.getDenseI64ArrayAttr(side.suited));
  for (auto axis : module.getOps<field::AxisOp>())
    if (inFamily(axis.getSymNameAttr()))
      axis->setAttr(choicesAttrName, builder.getDenseI64ArrayAttr(family.numbers));
}

} // namespace fusion::dist
