// Prints functions, loops and the other statements.
#include "Emit/Emit.h"
#include "Emit/Expressions.h"

#include "mlir/Support/IndentedOstream.h"
#include "mlir/Transforms/RegionUtils.h"

namespace fusion::emit {
namespace {

/// Beyond these, a formula is broken up by a variable.
constexpr unsigned deepestExpression = 6;
constexpr size_t longestExpression = 64;

std::string functionName(StringRef symbol) { return symbol.rsplit('.').second.str(); }

/// Joins a type and a name, as in `Index i` and `Array &u`.
std::string declarator(const std::string &type, const std::string &name) {
  return type + (llvm::isAlnum(type.back()) || type.back() == '_' ? " " : "") + name;
}

/// The variables of a loop's pass, other than references, that a closure must take with it.
SmallVector<Value> copiedBy(rt::ClosureOp closure) {
  SetVector<Value> used;
  if (closure.getKeeps())
    getUsedValuesDefinedAbove(closure.getRegion(), used);
  return llvm::filter_to_vector(used, [](Value value) {
    return !isa<func::FuncOp>(value.getParentBlock()->getParentOp()) &&
           !matchPattern(value, m_Constant()) && !spellType(value.getType()).ends_with('&');
  });
}

class FunctionPrinter {
public:
  explicit FunctionPrinter(raw_ostream &stream) : out(stream) {}

  LogicalResult print(func::FuncOp function) {
    values.inSingleLoop = function->hasAttr(rt::singleAttrName);
    if (auto place = function.getLoc()->findInstanceOf<FileLineColLoc>(); function.isPrivate())
      out << "// Line " << (place ? place.getLine() : 0) << " of the spec.\n[[gnu::noinline]] ";
    if (function->hasAttr(rt::unoptimizedAttrName))
      out << "FUSION_UNOPTIMIZED ";
    out << "void " << functionName(function.getName()) << "(";
    llvm::interleave(
        function.getArguments(), out,
        [&](Value argument) {
          std::string type = spellType(argument.getType());
          out << (function.isPrivate() ? "\n    " : "")
              << (argument.use_empty() ? "[[maybe_unused]] " : "")
              << declarator(isa<rt::PointerType>(argument.getType()) ? type + "__restrict" : type,
                            values.names.declare(argument));
        },
        ",");
    out << ")";
    printBlock(function.front());
    out << "\n\n";
    return failure(failed);
  }

private:
  void printBlock(Block &block) {
    out << " {\n";
    out.indent();
    for (Operation &op : block)
      print(&op);
    out.unindent() << "}";
  }

  void print(Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<scf::ForOp, scf::IfOp, scf::YieldOp, rt::LoopOp, rt::BreakUnlessOp, rt::ClosureOp,
              rt::VariableOp, rt::SetOp, rt::StoreOp, rt::TallyOp, func::CallOp>(
            [&](auto statement) { printStatement(statement); })
        .Case([](func::ReturnOp) {})
        .Default([&](Operation *) { printValue(op); });
  }

  static bool needsNoVariable(Operation *op, const Expression &expression) {
    return op->hasTrait<OpTrait::ConstantLike>() ||
           (isMemoryEffectFree(op) && op->hasOneUse() && !isa<NameLoc>(op->getLoc()) &&
            op->user_begin()->getBlock() == op->getBlock() &&
            expression.depth < deepestExpression && expression.text.size() < longestExpression);
  }

  void printValue(Operation *op) {
    std::optional<Expression> expression = values.of(op);
    if (!expression) {
      op->emitOpError("has no C++ form");
      failed = true;
      for (Value result : op->getResults())
        values.names.declare(result);
      return;
    }
    if (needsNoVariable(op, *expression))
      return values.defer(op->getResult(0), *expression);
    if (!op->use_empty()) {
      Value result = op->getResult(0);
      bool constant = !isa<rt::ObjectType, rt::PointerType>(result.getType());
      out << (constant ? "const " : "")
          << declarator(values.typeOf(result), values.names.declare(result)) << " = ";
    } else if (op->getNumResults()) {
      out << "(void)"; // C++ would read `Type(name);` as a declaration.
    }
    out << expression->text << ";\n";
  }

  void printStatement(scf::ForOp loop) {
    for (auto [carried, start, result] :
         llvm::zip(loop.getRegionIterArgs(), loop.getInitArgs(), loop.getResults())) {
      out << values.typeOf(carried) << " "
          << values.names.declare(carried, rt::named("total", loop.getLoc())) << " = "
          << values.use(start) << ";\n";
      values.names.alias(result, carried);
    }
    std::string index = values.names.declare(loop.getInductionVar(), loop.getLoc());
    out << "for (Index " << index << " = " << values.use(loop.getLowerBound()) << "; " << index
        << " < " << values.use(loop.getUpperBound(), Binding::Sum) << "; " << index
        << " += " << values.use(loop.getStep()) << ")";
    printBlock(*loop.getBody());
    out << "\n";
  }

  /// No value that a loop carries depends on another, so they may be assigned in turn.
  void printStatement(scf::YieldOp yield) {
    for (auto [result, next] : llvm::zip(yield->getParentOp()->getResults(), yield.getResults()))
      out << values.use(result) << " = " << values.use(next) << ";\n";
  }

  void printStatement(scf::IfOp branch) {
    for (Value result : branch.getResults())
      out << spellType(result.getType()) << " " << values.names.declare(result) << ";\n";
    out << "if (" << values.use(branch.getCondition()) << ")";
    printBlock(*branch.thenBlock());
    if (Block *otherwise = branch.elseBlock()) {
      out << " else";
      printBlock(*otherwise);
    }
    out << "\n";
  }

  void printStatement(rt::LoopOp loop) {
    out << "for (;;)";
    printBlock(*loop.getBody());
    out << "\n";
  }

  void printStatement(rt::BreakUnlessOp op) {
    out << "if (!" << values.use(op.getCondition(), Binding::Primary) << ")\n  break;\n";
  }

  void printStatement(rt::ClosureOp closure) {
    out << "const auto " << values.names.declare(closure) << " = [&";
    for (Value value : copiedBy(closure))
      out << ", " << values.use(value);
    out << "](";
    llvm::interleaveComma(closure.getBody()->getArguments(), out, [&](Value argument) {
      out << (argument.use_empty() ? "[[maybe_unused]] " : "")
          << declarator(spellType(argument.getType()), values.names.declare(argument));
    });
    out << ")";
    printBlock(*closure.getBody());
    out << ";\n";
  }

  void printStatement(rt::VariableOp variable) {
    if (llvm::none_of(variable->getUsers(), llvm::IsaPred<rt::GetOp>))
      out << "[[maybe_unused]] ";
    out << declarator(spellType(variable.getType()), values.names.declare(variable)) << "{};\n";
  }

  void printStatement(rt::SetOp set) {
    out << values.use(set.getVariable()) << " = " << values.use(set.getValue()) << ";\n";
  }

  void printStatement(rt::StoreOp store) {
    std::string place = values.address(store.getPointer(), store.getIndex());
    std::string parts = values.list(store.getParts());
    if (isa<VectorType>(store.getParts()[0].getType()))
      out << "simd::store(" << place << ", " << parts
          << (store.getStream() ? ", " + values.use(store.getStream()) : "") << ");\n";
    else
      out << place.substr(1) << " = " << (store.getParts().size() > 1 ? "{" + parts + "}" : parts)
          << ";\n";
  }

  void printStatement(rt::TallyOp tally) {
    out << values.use(tally.getTally()) << ".add(" << values.use(tally.getTerms()) << ");\n";
  }

  void printStatement(func::CallOp call) {
    out << functionName(call.getCallee()) << "(" << values.list(call.getOperands()) << ");\n";
  }

  raw_indented_ostream out;
  Expressions values;
  bool failed = false;
};

} // namespace

LogicalResult printCpp(ModuleOp module, raw_ostream &out) {
  out << "using namespace fusion;\n\n";
  for (Operation &op : *module.getBody()) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function)
      return op.emitOpError("has no C++ form");
    if (failed(FunctionPrinter(out).print(function)))
      return failure();
  }
  return success();
}

} // namespace fusion::emit
