#include "Frontend/Import.h"

void fusion::frontend::registerImport() {}
