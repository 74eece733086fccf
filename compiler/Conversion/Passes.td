// The lowerings from one level of the IR to the next. `Pipeline.cpp` gives their order.
include "mlir/Pass/PassBase.td"

def FieldToDist : Pass<"field-to-dist", "mlir::ModuleOp"> {
  let summary = "Gives arrays buffers, and makes a stage for each store, reduction and kept value";
  let description = [{
    Assumes resolved locations, bounded indices, and the marks of `choose-storage`. A stage holds
    the scalar form of everything inlined into it, once for each offset. Afterwards no array value
    remains; scalars and control flow are unchanged.
  }];
  let dependentDialects = ["fusion::dist::DistDialect"];
}

def MapsToArith : Pass<"maps-to-arith", "mlir::ModuleOp"> {
  let summary = "Lowers scalar `field.map` to `arith`, `math` and the runtime's functions";
  let description = [{
    Complex arithmetic becomes real arithmetic on pairs, so that it vectorises; an operand that was
    converted from a real costs no operations on its zero part.
  }];
  let dependentDialects = ["fusion::rt::RuntimeDialect", "mlir::arith::ArithDialect",
                           "mlir::complex::ComplexDialect", "mlir::math::MathDialect"];
}

def StagesToLoops : Pass<"stages-to-loops", "mlir::ModuleOp"> {
  let summary = "Outlines each stage as a function of loops over a box";
  let description = [{
    The function takes plain bounds, pointers, strides and scalars. A reduction along the innermost
    axis is carried in a register. The stage keeps only an `rt.closure` that calls the function.
  }];
  let options = [Option<"checkBounds", "check-bounds", "bool", "false", "Check every access">];
  let dependentDialects = ["fusion::rt::RuntimeDialect", "mlir::scf::SCFDialect"];
}

def DistToRuntime : Pass<"dist-to-runtime", "mlir::ModuleOp"> {
  let summary = "Lowers all that is left of `field` and `dist` to calls of the runtime";
  let description = [{
    Arrays, halos and sweeps are declared once, before the first statement, so that stepping only
    executes them. Any `field` or `dist` op that remains is an error.
  }];
  let dependentDialects = ["fusion::rt::RuntimeDialect", "mlir::arith::ArithDialect"];
}
