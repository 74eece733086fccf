// The passes on the `field` dialect. `Conversion/Pipeline.cpp` gives their order.
include "mlir/Pass/PassBase.td"
