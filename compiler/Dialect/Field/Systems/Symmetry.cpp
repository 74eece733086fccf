#include "Dialect/Field/Systems/Symmetry.h"

#include "Dialect/Field/Transforms/Support.h"

#include <bit>
#include <cmath>

namespace fusion::field {
namespace {

/// A position, in half steps along each of some axes. It is 0 along the others.
using Position = std::map<const void *, int64_t>;

/// Evaluates formulas at positions near one typical point.
class Sampler {
public:
  double at(Value value, const Position &position) {
    const Point root = pointOf(value, position);
    SmallVector<Point> pending{root};
    while (!pending.empty()) {
      const Point point = pending.back();
      SmallVector<double> operands;
      const size_t waiting = pending.size();
      for (const Point &operand : operandsOf(point)) {
        if (samples.contains(operand))
          operands.push_back(samples.at(operand));
        else
          pending.push_back(operand);
      }
      if (pending.size() == waiting)
        samples[pending.pop_back_val()] = evaluate(point, operands);
    }
    return samples.at(root);
  }

private:
  using Point = std::pair<void *, Position>;

  static Point pointOf(Value value, Position position) {
    Position own;
    for (Dim dim : dimsOf(value))
      own[dim.axis.getAsOpaquePointer()] = position[dim.axis.getAsOpaquePointer()];
    return {value.getAsOpaquePointer(), own};
  }

  static SmallVector<Point> operandsOf(const Point &point) {
    Operation *op = Value::getFromOpaquePointer(point.first).getDefiningOp();
    if (!isa_and_nonnull<MapOp, ShiftOp, BroadcastOp>(op))
      return {};
    Position position = point.second;
    if (auto shift = dyn_cast<ShiftOp>(op))
      position[shift.getAxisAttr().getAsOpaquePointer()] += shift.getDistance();
    return llvm::map_to_vector(op->getOperands(), [&](Value v) { return pointOf(v, position); });
  }

  /// A number between 1 and 2.
  static double arbitrary(llvm::hash_code seed) {
    return 1 + std::ldexp(static_cast<double>(size_t{seed} % (size_t{1} << 40)), -40);
  }

  static double evaluate(const Point &point, ArrayRef<double> operands) {
    Value value = Value::getFromOpaquePointer(point.first);
    if (std::optional<double> real = constantReal(value))
      return *real;
    if (std::optional<int64_t> integer = constantInteger(value))
      return static_cast<double>(*integer);
    if (auto map = value.getDefiningOp<MapOp>())
      return evaluate(map.getKind(), operands);
    if (!operands.empty())
      return operands[0];
    // Copies of a profile or a property are the same function.
    Operation *op = value.getDefiningOp();
    llvm::hash_code seed = isa_and_nonnull<ProfileOp, PropertyOp>(op)
                               ? hash_value(op->getPropertiesAsAttribute())
                               : hash_value(value);
    return arbitrary(llvm::hash_combine(seed, llvm::hash_combine_range(point.second)));
  }

  static double evaluate(MapKind kind, ArrayRef<double> operands) {
    const double a = operands.front(), b = operands.back();
    // clang-format off
    switch (kind) {
    case MapKind::convert: return a;
    case MapKind::neg: return -a;
    case MapKind::add: return a + b;
    case MapKind::sub: return a - b;
    case MapKind::mul: return a * b;
    case MapKind::div: return a / b;
    case MapKind::select: return a * operands[1] + (1 - a) * b;
    default:
      return arbitrary(llvm::hash_combine(kind, std::bit_cast<uint32_t>(static_cast<float>(a)),
                                          std::bit_cast<uint32_t>(static_cast<float>(b))));
    }
    // clang-format on
  }

  std::map<Point, double> samples;
};

} // namespace

bool hasSymmetricStencil(const Operator &op) {
  Sampler sampler;
  // By row, column and offset: an entry, and its mirror image.
  std::map<std::tuple<int64_t, int64_t, Position>, std::pair<double, double>> pairs;
  for (auto [row, rows] : llvm::enumerate(op.rows))
    for (auto term : rows.getTerms().getAsRange<TermAttr>()) {
      Position ahead, behind;
      for (auto [dim, halves] : llvm::zip(op.dimsRead(term), term.getHalves().asArrayRef()))
        if (halves != 0)
          behind[dim.axis.getAsOpaquePointer()] = -(ahead[dim.axis.getAsOpaquePointer()] = halves);
      Value coefficient = op.inputs[term.getCoefficient()];
      pairs[{row, term.getSource(), ahead}].first = sampler.at(coefficient, {});
      pairs[{term.getSource(), row, behind}].second = sampler.at(coefficient, behind);
    }
  return llvm::all_of(llvm::make_second_range(pairs), [](std::pair<double, double> pair) {
    constexpr double rounding = 1e-9;
    return std::abs(pair.first - pair.second) <= rounding * std::abs(pair.first);
  });
}

} // namespace fusion::field
