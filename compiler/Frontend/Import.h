// The front end's entry point: a `.fus` file to a module of the `field` dialect.
#pragma once

namespace fusion::frontend {

/// Registers `--import-fus` with `fusion-translate`.
void registerImport();

} // namespace fusion::frontend
