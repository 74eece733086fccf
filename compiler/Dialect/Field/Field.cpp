// The dialect's registration, its generated code, and the syntax of its array type.
#include "Dialect/Field/Field.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "Dialect/Field/Field.dialect.cpp.inc"
#include "Dialect/Field/Field.enum.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "Dialect/Field/Field.attrdef.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/Field/Field.typedef.cpp.inc"
#define GET_OP_CLASSES
#include "Dialect/Field/Field.op.cpp.inc"

namespace fusion::field {

void FieldDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/Field/Field.attrdef.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "Dialect/Field/Field.typedef.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Field/Field.op.cpp.inc"
      >();
}

ParseResult parseDims(AsmParser &parser, Dims &dims) {
  while (succeeded(parser.parseOptionalComma())) {
    std::string name;
    if (parser.parseKeywordOrString(&name))
      return failure();
    Dim &dim = dims.emplace_back(Dim{parser.getBuilder().getStringAttr(name)});
    if (succeeded(parser.parseOptionalKeyword("half")))
      dim.points = Points::Half;
    else if (succeeded(parser.parseOptionalKeyword("either")))
      dim.points = Points::Either;
  }
  return success();
}

void printDims(AsmPrinter &printer, ArrayRef<Dim> dims) {
  for (Dim dim : dims) {
    printer << ", ";
    printer.printKeywordOrString(dim.axis.getValue());
    if (dim.points != Points::Whole)
      printer << (dim.points == Points::Half ? " half" : " either");
  }
}

Type ArrayType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  Type element;
  Dims dims;
  if (parser.parseLess() || parser.parseType(element) || parseDims(parser, dims) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<ArrayType>(loc, parser.getContext(), element, ArrayRef<Dim>(dims));
}

void ArrayType::print(AsmPrinter &printer) const {
  printer << "<" << getElement();
  printDims(printer, getDims());
  printer << ">";
}

LogicalResult ArrayType::verify(function_ref<InFlightDiagnostic()> emitError, Type element,
                                ArrayRef<Dim> dims) {
  if (!isScalar(element))
    return emitError() << "elements must be i1, i64, f64 or complex<f64>";
  if (dims.empty() || dims.size() > maxRank)
    return emitError() << "an array has 1 to " << maxRank << " axes";
  for (auto [left, right] : llvm::zip(dims, dims.drop_front()))
    if (left.axis.getValue() >= right.axis.getValue())
      return emitError() << "axes must be distinct and sorted by name";
  return success();
}

SmallVector<StringAttr, 1> statesStoredBy(Operation *op) {
  if (isa<StoreOp, RestoreOp>(op))
    return {op->getAttrOfType<FlatSymbolRefAttr>("state").getAttr()};
  SmallVector<StringAttr, 1> states;
  if (auto invert = dyn_cast<InvertOp>(op))
    for (auto unknown : invert.getUnknowns().getAsRange<FlatSymbolRefAttr>())
      states.push_back(unknown.getAttr());
  return states;
}

StringAttr tridiagonalAxisOf(SystemOp system) {
  auto rows = cast<RowsAttr>(system.getUnknowns()[0]);
  auto coupled =
      llvm::filter_to_vector(system.getAxes().getAsRange<SystemAxisAttr>(),
                             [](SystemAxisAttr a) { return a.getCoupling() != Coupling::none; });
  if (system.getUnknowns().size() != 1 || !system.getLinks().empty() || rows.getMask() >= 0 ||
      coupled.size() != 1 || system.getAxes().size() < 2 ||
      cast<StringAttr>(system.getMethods()[0]) != "banded")
    return {};
  StringAttr axis = coupled[0].getAxis();
  auto isNear = [](TermAttr term) {
    return llvm::all_of(term.getHalves().asArrayRef(), [](int64_t h) { return std::abs(h) <= 2; });
  };
  auto unknown = SymbolTable::lookupNearestSymbolFrom<StateOp>(system, rows.getState());
  const bool fits = elementOf(unknown.getType()).isF64() &&
                    !SymbolTable::lookupNearestSymbolFrom<AxisOp>(system, axis).wraps() &&
                    llvm::all_of(rows.getTerms().getAsRange<TermAttr>(), isNear);
  return fits ? axis : StringAttr();
}

bool isExplained(Operation *op) {
  return op->getParentOfType<ModuleOp>()->hasAttr("fusion.explain");
}

void explain(Operation *op, const Twine &decision) {
  if (isExplained(op))
    emitRemark(op->getLoc(), decision);
}

} // namespace fusion::field
