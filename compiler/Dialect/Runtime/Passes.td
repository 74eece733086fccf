// The passes on kernels that are already loops.
include "mlir/Pass/PassBase.td"

def Vectorize : Pass<"vectorize", "mlir::ModuleOp"> {
  let summary = "Runs each kernel's innermost loop on vectors, with a scalar loop for its ends";
  let description = [{
    Assumes that the points of a loop marked `rt.points` may run in any order, and that invariants
    have left it. A call, or a load that is not consecutive, is done lane by lane; a loop that is
    mostly such work stays scalar. A row's last few points take one more vector, overlapping the one
    before it. All these loops use the same arithmetic, so a value does not depend
    on where a box begins.
  }];
  let options = [Option<"lanes", "lanes", "unsigned", "4", "The reals in a vector">];
  let dependentDialects = ["fusion::rt::RuntimeDialect", "mlir::vector::VectorDialect"];
}
