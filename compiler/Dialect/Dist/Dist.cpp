// The dialect's registration, its generated code, and helpers that build its ops.
#include "Dialect/Dist/Dist.h"

#include "Dialect/Dist/Dist.dialect.cpp.inc"
#include "Dialect/Dist/Dist.enum.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "Dialect/Dist/Dist.attrdef.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/Dist/Dist.typedef.cpp.inc"
#define GET_OP_CLASSES
#include "Dialect/Dist/Dist.op.cpp.inc"

namespace fusion::dist {

void DistDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/Dist/Dist.attrdef.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "Dialect/Dist/Dist.typedef.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Dist/Dist.op.cpp.inc"
      >();
}

Type BufferType::parse(AsmParser &parser) {
  Type element;
  Dims dims;
  if (parser.parseLess() || parser.parseType(element) || field::parseDims(parser, dims) ||
      parser.parseGreater())
    return {};
  return get(parser.getContext(), element, dims);
}

void BufferType::print(AsmPrinter &printer) const {
  printer << "<" << getElement();
  field::printDims(printer, getDims());
  printer << ">";
}

Dims StageOp::getDims() {
  Dims dims;
  for (auto [axis, half] : llvm::zip(getAxes().getAsRange<StringAttr>(), getHalf()))
    dims.push_back({axis, half ? Points::Half : Points::Whole});
  return dims;
}

unsigned StageOp::positionOf(StringAttr axis) { return dist::positionOf(getDims(), axis); }

SweepOp SweepOp::createEmpty(OpBuilder &builder, Location loc) {
  ArrayAttr none = builder.getArrayAttr({});
  auto sweep = SweepOp::create(builder, loc, none, none, nullptr, nullptr);
  sweep.getRegion().emplaceBlock();
  return sweep;
}

bool ReadOp::isHere() {
  return getPicked().empty() && llvm::all_of(getOffsets(), [](int64_t step) { return step == 0; });
}

bool isSingle(Type element) {
  auto complex = dyn_cast<ComplexType>(element);
  return (complex ? complex.getElementType() : element).isF32();
}

Type widened(Type element) {
  Type real = Float64Type::get(element.getContext());
  if (!isSingle(element))
    return element;
  return isa<ComplexType>(element) ? ComplexType::get(real) : real;
}

BufferOp bufferOf(Value bufferOrView) {
  if (auto view = bufferOrView.getDefiningOp<ViewOp>())
    bufferOrView = view.getBuffer();
  return bufferOrView.getDefiningOp<BufferOp>();
}

unsigned positionOf(ArrayRef<Dim> dims, StringAttr axis) {
  return llvm::find_if(dims, [&](Dim dim) { return dim.axis == axis; }) - dims.begin();
}

ArrayAttr axisNames(Builder &builder, ArrayRef<Dim> dims) {
  return builder.getArrayAttr(llvm::map_to_vector(dims, [](Dim d) -> Attribute { return d.axis; }));
}

Value createIndexConstant(OpBuilder &builder, Location loc, int64_t value) {
  return arith::ConstantOp::create(builder, loc, builder.getI64IntegerAttr(value));
}

Value createCount(OpBuilder &builder, Location loc, Dim dim) {
  return CountOp::create(builder, loc, builder.getI64Type(), dim.axis.getValue(),
                         dim.points == Points::Half);
}

Value createBuffer(OpBuilder &builder, Location loc, const Twine &name, Storage storage,
                   Type element, ArrayRef<Dim> dims) {
  ArrayAttr none = builder.getArrayAttr({});
  return BufferOp::create(builder, loc, BufferType::get(builder.getContext(), element, dims),
                          name.str(), storage, none, none, nullptr, nullptr, nullptr, nullptr);
}

StageOp createStage(OpBuilder &builder, Location loc, ArrayRef<Dim> dims, ArrayAttr extents) {
  auto half = llvm::map_to_vector(dims, [](Dim dim) { return dim.points == Points::Half; });
  auto stage = StageOp::create(builder, loc, axisNames(builder, dims), half, ValueRange(), extents,
                               Exclusion::walls, nullptr, nullptr, nullptr);
  stage.getRegion().emplaceBlock();
  return stage;
}

Value createReadHere(OpBuilder &builder, Location loc, Value buffer) {
  auto type = cast<BufferType>(buffer.getType());
  return ReadOp::create(builder, loc, type.getElement(), buffer,
                        SmallVector<int64_t>(type.getDims().size()), builder.getArrayAttr({}),
                        ValueRange(), ValueRange());
}

void unmask(WriteOp write) {
  if (!write.getMask())
    return;
  OpBuilder builder(&*llvm::find_if(*write->getBlock(), llvm::IsaPred<WriteOp, AccumulateOp>));
  Value old = createReadHere(builder, write.getLoc(), write.getBuffer());
  write.getValueMutable().set(field::createMap(builder, write.getLoc(), field::MapKind::select,
                                               {write.getMask(), write.getValue(), old}));
  write.getMaskMutable().clear();
}

OpBuilder declaringBuilder(Operation *user) {
  if (user->getParentOfType<field::DeclarationsOp>())
    return OpBuilder(user);
  Block &entry = user->getParentOfType<func::FuncOp>().front();
  auto first = llvm::find_if_not(entry, llvm::IsaPred<field::DeclarationsOp, BufferOp, ViewOp>);
  return {&entry, first};
}

} // namespace fusion::dist
