// Translates into MLIR from a spec, and out of it to C++ and the manifest.
#include "Frontend/Import.h"

#include "mlir/Support/LLVM.h"
#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"

int main(int argc, char **argv) {
  fusion::frontend::registerImport();
  return mlir::failed(mlir::mlirTranslateMain(argc, argv, "fusionc's translations")) ? 1 : 0;
}
