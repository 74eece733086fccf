// The passes on kernels that are already loops.
include "mlir/Pass/PassBase.td"

def NarrowArithmetic : Pass<"narrow-arithmetic", "mlir::ModuleOp"> {
  let summary = "For `--precision single`: computes in single precision between single loads and stores";
  let description = [{
    What depends only on scalars and coordinates is computed in double precision, and rounded where
    it meets a field. What reaches no such store, as the terms of a sum, stays double too.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect"];
}

def SpareLongFunctions : Pass<"spare-long-functions", "mlir::ModuleOp"> {
  let summary = "Tells the C++ compiler not to optimise an entry that makes very many calls";
  let description = [{
    Its alias analyses take more than linear time in a function's length, and gain nothing where the
    time is spent in the runtime. Kernels and closures are functions of their own, and are optimised.
  }];
  let options = [Option<"mostCalls", "most-calls", "unsigned", "1000", "In an optimised entry">];
}

def Vectorize : Pass<"vectorize", "mlir::ModuleOp"> {
  let summary = "Runs each kernel's innermost loop on vectors, with a scalar loop for its ends";
  let description = [{
    Assumes that the points of a loop marked `rt.points` may run in any order, and that invariants
    have left it. A call, or a load that is not consecutive, is done lane by lane; a loop that is
    mostly such work stays scalar. The few points at either end of a row take one more vector, which
    overlaps the others. All these loops use the same arithmetic, so a value does not depend
    on where a box begins. A loop that is wholly in single precision has twice the lanes.
  }];
  let options = [Option<"lanes", "lanes", "unsigned", "4", "The reals in a vector">,
                 Option<"explain", "explain", "bool", "false", "Remark on loops of mixed precision">];
  let dependentDialects = ["fusion::rt::RuntimeDialect", "mlir::vector::VectorDialect"];
}
