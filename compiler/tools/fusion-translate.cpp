// Translates into MLIR from a spec, and out of it to C++ and the manifest.
#include "Emit/Emit.h"
#include "Frontend/Import.h"
#include "tools/Dialects.h"

#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"
#include "mlir/Tools/mlir-translate/Translation.h"

int main(int argc, char **argv) {
  fusion::frontend::registerImport();
  const mlir::TranslateFromMLIRRegistration cpp("emit-cpp", "Print a lowered module as C++",
                                                fusion::emit::printCpp, fusion::registerDialects);
  const mlir::TranslateFromMLIRRegistration libraries(
      "emit-libraries", "Print the optional libraries that a lowered module calls",
      fusion::emit::printLibraries, fusion::registerDialects);
  const mlir::TranslateFromMLIRRegistration manifest(
      "emit-manifest", "Print a program's name, source and params as JSON",
      fusion::emit::printManifest, fusion::registerDialects);
  return mlir::failed(mlir::mlirTranslateMain(argc, argv, "fusionc's translations")) ? 1 : 0;
}
