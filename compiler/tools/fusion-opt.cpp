// Runs fusionc's passes on MLIR text.
#include "Dialect/Field/Field.h"
#include "Dialect/Field/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<fusion::field::FieldDialect, mlir::arith::ArithDialect, mlir::scf::SCFDialect,
                  mlir::complex::ComplexDialect, mlir::func::FuncDialect>();
  mlir::registerCSEPass();
  fusion::field::registerFieldPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "fusionc's passes\n", registry));
}
