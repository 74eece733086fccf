#include "Emit/Expressions.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace fusion::emit {

using Choice = llvm::TypeSwitch<Operation *, std::optional<Expression>>;

std::string Expressions::use(Value value, Binding least) const {
  if (const std::string *name = names.find(value))
    return *name;
  const Expression &expression = deferred.at(value);
  return expression.binding >= least ? expression.text : "(" + expression.text + ")";
}

bool Expressions::hasNarrowerLanes(Value value) const {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector && vector.getElementType().isF32() && !inSingleLoop;
}

std::string Expressions::list(ValueRange values) const {
  return llvm::join(llvm::map_to_vector(values, [&](Value value) { return use(value); }), ", ");
}

std::string Expressions::address(Value pointer, Value index) const {
  return "&" + use(pointer, Binding::Primary) + "[" + use(index) + "]";
}

Expression Expressions::infix(Operation *op, StringRef symbol, Binding binding) const {
  // The right operand keeps its brackets, since real arithmetic is not associative.
  Binding right = binding == Binding::Product ? Binding::Unary : Binding::Product;
  Binding left = binding;
  if (binding == Binding::Loose)
    left = right = Binding::Unary;
  return {use(op->getOperand(0), left) + " " + symbol.str() + " " + use(op->getOperand(1), right),
          binding};
}

Expression Expressions::function(Operation *op, const Twine &name) const {
  return {name.str() + "(" + list(op->getOperands()) + ")"};
}

std::string Expressions::arguments(ArrayAttr items, ValueRange inputs) const {
  auto spell = [&](Attribute item) {
    return llvm::TypeSwitch<Attribute, std::string>(item)
        .Case([&](rt::OperandAttr operand) { return use(inputs[operand.getNumber()]); })
        .Case([&](rt::AddressAttr operand) { return "&" + use(inputs[operand.getNumber()]); })
        .Case([](rt::WordAttr word) { return word.getSpelling().str(); })
        .Case([](StringAttr text) { return spellText(text); })
        .Case([&](ArrayAttr inner) { return "{" + arguments(inner, inputs) + "}"; })
        .Default([](Attribute number) { return StringRef(spellNumber(number)).rtrim('L').str(); });
  };
  return llvm::join(llvm::map_to_vector(items, spell), ", ");
}

Expression Expressions::call(rt::CallOp op) const {
  std::string object = op.getMethod() ? use(op.getInputs()[0]) + "." : "";
  return {object + op.getCallee().str() + "(" + arguments(op.getArguments(), op.getInputs()) + ")"};
}

Expression Expressions::load(rt::LoadOp op) const {
  std::string part, place = address(op.getPointer(), op.getIndex());
  if (isa<ComplexType>(op.getPointer().getType().getElement()))
    part = op.getImaginary() ? "im" : "re";
  if (!isa<VectorType>(op.getType()))
    return {place.substr(1) + (part.empty() ? "" : "." + part)};
  return {"simd::load" + (part.empty() ? "" : "_" + part) + "<" + typeOf(op) + ">(" + place + ")"};
}

static StringRef comparisonSymbol(StringRef predicate) {
  return llvm::StringSwitch<StringRef>(predicate.take_back(2))
      .Case("eq", "==")
      .Case("ne", "!=")
      .Case("lt", "<")
      .Case("le", "<=")
      .Case("gt", ">")
      .Case("ge", ">=");
}

std::optional<Expression> Expressions::ofArithmetic(Operation *op) const {
  // An index cannot overflow; the user's ints wrap.
  auto integer = [&](auto typed, StringRef symbol, Binding binding, StringRef wrapping) {
    return typed.hasNoSignedWrap() ? infix(op, symbol, binding) : function(op, wrapping);
  };
  auto logical = [&](StringRef scalar, StringRef vector) {
    return infix(op, isa<VectorType>(op->getResult(0).getType()) ? vector : scalar);
  };
  using enum Binding;
  return Choice(op)
      .Case([&](arith::AddFOp) { return infix(op, "+", Sum); })
      .Case([&](arith::SubFOp) { return infix(op, "-", Sum); })
      .Case([&](arith::MulFOp) { return infix(op, "*", Product); })
      .Case([&](arith::DivFOp) { return infix(op, "/", Product); })
      .Case([&](arith::NegFOp) { return Expression{"-" + use(op->getOperand(0), Primary), Unary}; })
      .Case([&](arith::AddIOp add) { return integer(add, "+", Sum, "math::add"); })
      .Case([&](arith::SubIOp sub) { return integer(sub, "-", Sum, "math::sub"); })
      .Case([&](arith::MulIOp mul) { return integer(mul, "*", Product, "math::mul"); })
      .Case([&](arith::AndIOp) { return logical("&&", "&"); })
      .Case([&](arith::OrIOp) { return logical("||", "|"); })
      .Case([&](arith::XOrIOp) { return logical("!=", "^"); })
      .Case<arith::CmpFOp, arith::CmpIOp>([&](auto compare) {
        Expression test = infix(op, comparisonSymbol(arith::stringifyEnum(compare.getPredicate())));
        return hasNarrowerLanes(compare.getLhs())
                   ? Expression{"simd::convert<Index>(" + test.text + ")"}
                   : test;
      })
      .Case([&](arith::SelectOp select) {
        std::string mask = use(select.getCondition(), Unary);
        if (hasNarrowerLanes(select))
          mask = "simd::convert<std::int32_t>(" + mask + ")";
        // Clang wants one type in both arms, and its comparisons give lanes of `long long`.
        const auto lanes = dyn_cast<VectorType>(select.getType());
        const auto arm = [&](Value value) {
          return lanes && lanes.getElementType().isInteger(1)
                     ? "simd::convert<Index>(" + use(value, Sum) + ")"
                     : use(value, Sum);
        };
        return Expression{
            mask + " ? " + arm(select.getTrueValue()) + " : " + arm(select.getFalseValue()), Loose};
      })
      .Case<arith::MaximumFOp, arith::MaxSIOp>([&](auto) { return function(op, "math::max"); })
      .Case<arith::MinimumFOp, arith::MinSIOp>([&](auto) { return function(op, "math::min"); })
      .Case<arith::SIToFPOp, arith::ExtFOp>([&](auto) { return function(op, "math::to_real"); })
      .Case([&](arith::TruncFOp) { return function(op, "math::to_single"); })
      .Case([&](math::FmaOp) { return function(op, "math::fma"); })
      .Case([&](math::SqrtOp) { return function(op, "math::sqrt"); })
      .Case([&](math::AbsFOp) { return function(op, "math::abs"); })
      .Default(std::nullopt);
}

std::optional<Expression> Expressions::ofStructure(Operation *op) const {
  auto first = [&] { return use(op->getOperand(0), Binding::Primary); };
  auto type = [&] { return typeOf(op->getResult(0)); };
  return Choice(op)
      .Case([](arith::ConstantOp constant) {
        std::string text = spellNumber(constant.getValue());
        return Expression{text, text[0] == '-' ? Binding::Unary : Binding::Primary};
      })
      .Case([](complex::ConstantOp constant) {
        return Expression{"Complex{" + spellNumber(constant.getValue()[0]) + ", " +
                          spellNumber(constant.getValue()[1]) + "}"};
      })
      .Case(
          [&](complex::CreateOp) { return Expression{"Complex{" + list(op->getOperands()) + "}"}; })
      .Case([&](complex::ReOp) { return Expression{first() + ".re"}; })
      .Case([&](complex::ImOp) { return Expression{first() + ".im"}; })
      .Case([&](vector::BroadcastOp) { return function(op, "simd::splat<" + type() + ">"); })
      .Case([&](vector::FromElementsOp) { return function(op, "simd::of<" + type() + ">"); })
      .Case([&](vector::ExtractOp extract) {
        return Expression{type() + "(" + first() + "[" +
                          std::to_string(extract.getStaticPosition()[0]) + "])"};
      })
      .Case([&](rt::OffsetOp) { return infix(op, "+", Binding::Sum); })
      .Case([&](rt::GetOp) { return Expression{first()}; })
      .Case([&](rt::LoadOp typed) { return load(typed); })
      .Case([&](rt::CallOp typed) { return call(typed); })
      .Default(std::nullopt);
}

std::optional<Expression> Expressions::of(Operation *op) {
  std::optional<Expression> expression = ofArithmetic(op);
  if (!expression)
    expression = ofStructure(op);
  if (expression)
    for (Value operand : op->getOperands())
      if (auto found = deferred.find(operand); found != deferred.end())
        expression->depth = std::max(expression->depth, found->second.depth + 1);
  return expression;
}

} // namespace fusion::emit
