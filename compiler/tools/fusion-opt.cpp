// Runs fusionc's passes on MLIR text.
#include "Conversion/Passes.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Field/Passes.h"
#include "Dialect/Runtime/Passes.h"
#include "tools/Dialects.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  fusion::registerDialects(registry);
  mlir::registerCSEPass();
  mlir::registerLoopInvariantCodeMotionPass();
  fusion::field::registerFieldPasses();
  fusion::dist::registerDistPasses();
  fusion::rt::registerRuntimePasses();
  fusion::registerConversionPasses();
  fusion::registerPipeline();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "fusionc's passes\n", registry));
}
