#include "Conversion/KernelArguments.h"

#include "Dialect/Dist/Steps.h"
#include "Dialect/Field/UserName.h"

namespace fusion {

using namespace dist;

rt::ClosureOp createClosure(OpBuilder &builder, Location loc) {
  auto closure = rt::ClosureOp::create(builder, rt::named("stage", loc),
                                       builder.getType<rt::ObjectType>("auto"));
  builder.createBlock(&closure.getRegion())
      ->addArgument(builder.getType<rt::ObjectType>("const Tile &"), rt::named("tile", loc));
  return closure;
}

Value arrayIn(OpBuilder &builder, Location loc, Value tile, Value buffer) {
  if (bufferOf(buffer).getStorage() != Storage::slab)
    return buffer;
  rt::Arguments arguments = {tile};
  if (auto slab = bufferOf(buffer)->getAttrOfType<DenseI64ArrayAttr>(slabAttrName))
    arguments.emplace_back(slab[0]);
  return rt::createPureCall(builder, loc, builder.getType<rt::ObjectType>("const Array &"),
                            "slab_of", arguments);
}

KernelArguments::KernelArguments(OpBuilder &builder, StageOp stage, func::FuncOp kernel)
    : stage(stage), kernel(kernel), loc(stage.getLoc()), caller(builder) {
  closure = createClosure(caller, loc);
  tile = closure.getBody()->getArgument(0);
}

Value KernelArguments::add(Value actual, const Twine &name) {
  actuals.push_back(actual);
  return kernel.front().addArgument(actual.getType(), rt::named(name, loc));
}

Value KernelArguments::bound(unsigned dim, unsigned side) {
  StringRef end = side == 0 ? "begin" : "end";
  return add(rt::createPureCall(caller, loc, caller.getI64Type(), end + "_of", {tile, dim}),
             stage.getDims()[dim].axis.getValue() + "_" + end);
}

Value KernelArguments::pointer(Value buffer) {
  Value &known = pointers[buffer];
  if (known)
    return known;
  Type element = cast<BufferType>(buffer.getType()).getElement();
  bool written = llvm::is_contained(outputsOf(stage), buffer);
  bool partial = written && storedDims(buffer).empty();
  rt::Arguments arguments = {arrayIn(caller, loc, tile, buffer)};
  if (partial)
    arguments.emplace_back(tile);
  Value origin = rt::createPureCall(
      caller, loc, caller.getType<rt::PointerType>(element, written),
      Twine(partial ? "partial_of<" : "origin_of<") + rt::spellingOf(element) + ">", arguments);
  return known = add(origin, bufferOf(buffer).getName());
}

Value KernelArguments::stride(Value buffer, unsigned dim) {
  Value &known = strides[{buffer, dim}];
  if (!known)
    known =
        add(rt::createPureCall(caller, loc, caller.getI64Type(), "stride_of",
                               {arrayIn(caller, loc, tile, buffer), dim}),
            bufferOf(buffer).getName() + "_" + storedDims(buffer)[dim].axis.getValue() + "_stride");
  return known;
}

Value KernelArguments::stream() {
  if (streams)
    return streams;
  rt::Arguments arrays;
  for (auto write : stage.getBody()->getOps<WriteOp>())
    if (write.getStreaming())
      arrays.push_back(rt::Argument::address(write.getBuffer()));
  return streams = add(rt::createPureCall(caller, loc, caller.getI1Type(), "may_stream",
                                          {tile, rt::Argument::braces(arrays)}),
                       "stream");
}

Value KernelArguments::captured(Value value) {
  if (Value known = captures.lookup(value))
    return known;
  Operation *op = value.getDefiningOp();
  auto map = dyn_cast_or_null<field::MapOp>(op);
  // Inside the kernel, a conversion to complex shows that one part is zero.
  bool widens = map && map.getKind() == field::MapKind::convert && isa<ComplexType>(map.getType());
  Value inner;
  if (widens || matchPattern(value, m_Constant())) {
    IRMapping operands;
    auto top = OpBuilder::atBlockBegin(&kernel.front());
    if (widens) {
      operands.map(op->getOperand(0), captured(op->getOperand(0)));
      top.setInsertionPointAfterValue(operands.lookup(op->getOperand(0)));
    }
    inner = top.clone(*op, operands)->getResult(0);
  } else {
    auto name = op ? field::userNameOf(op) : nullptr;
    inner = add(value, name ? name.getValue() : "scalar");
  }
  return captures[value] = inner;
}

rt::ClosureOp KernelArguments::finish() {
  kernel.setType(caller.getFunctionType(kernel.front().getArgumentTypes(), {}));
  func::CallOp::create(caller, loc, kernel, actuals);
  return closure;
}

} // namespace fusion
