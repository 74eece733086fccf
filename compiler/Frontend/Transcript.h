// The text by which outputs and checkpoints know their spec.
#pragma once

#include "Frontend/Program/Sources.h"

namespace fusion::frontend {

/// The spec, and then each file that it imports, as comments. It is the same from any folder.
std::string transcriptOf(const Sources &sources);

} // namespace fusion::frontend
