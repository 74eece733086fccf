// Fills a `RealForm` from an operator's entries.
#pragma once

#include "solve/petsc/real_form.h"

namespace fusion::solve::petsc {

/// For each link, whether its values get slots. The others are written out in the rows.
std::vector<bool> links_with_slots(const System &system);

/// Needs no other rank, so it leaves the ghosts' rows unknown.
void record(const System &system, const Entries &entries, const Numbering &numbering,
            RealForm &form);

} // namespace fusion::solve::petsc
