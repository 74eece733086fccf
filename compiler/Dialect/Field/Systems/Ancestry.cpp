#include "Dialect/Field/Systems/Ancestry.h"

#include <bit>

namespace fusion::field {

SmallVector<Value> ancestorsOf(Operation *op, function_ref<bool(Value)> stopsAt) {
  SetVector<Value> done;
  auto pending = llvm::to_vector_of<Value>(llvm::reverse(op->getOperands()));
  while (!pending.empty()) {
    Value value = pending.back();
    const size_t waiting = pending.size();
    if (!done.contains(value) && value.getDefiningOp() && !(stopsAt && stopsAt(value)))
      for (Value operand : llvm::reverse(value.getDefiningOp()->getOperands()))
        if (!done.contains(operand))
          pending.push_back(operand);
    if (pending.size() == waiting)
      done.insert(pending.pop_back_val());
  }
  return SmallVector<Value>(done.takeVector());
}

Fingerprint fingerprintOfOperands(Operation *op) {
  Fingerprint print;
  DenseMap<Value, uintptr_t> numbers;
  auto add = [&](auto unique) {
    print.push_back(std::bit_cast<uintptr_t>(unique.getAsOpaquePointer()));
  };
  auto addOperands = [&](Operation *user) {
    print.push_back(user->getNumOperands());
    for (Value operand : user->getOperands())
      print.push_back(numbers.at(operand));
  };
  for (Value value : ancestorsOf(op)) {
    numbers.try_emplace(value, numbers.size());
    add(value.getType());
    if (Operation *source = value.getDefiningOp()) {
      add(source->getName());
      add(source->getPropertiesAsAttribute());
      addOperands(source);
    }
  }
  addOperands(op);
  return print;
}

} // namespace fusion::field
