// The matrices of subdomains, which BDDC and FETI-DP need, made from the rows of their sum.
//
// A rank's subdomain is its own points and the next layer on their high sides, so neighbours share
// a layer. The entry that joins two points is split evenly among the subdomains that have both.
// Each piece takes its part of the diagonal with it, so a subdomain's matrix is that of its own
// problem with natural boundaries, as finite elements would give it.
#pragma once

#include "solve/petsc/real_form.h"

namespace fusion::solve::petsc {

/// Collective. Sets the problem's matrix and subdomain, unless no two subdomains share a point;
/// says whether it has. The form must have no links in slots.
bool decompose(const System &system, const Numbering &numbering, const RealForm &form,
               Communicator &ranks, Problem &problem);

} // namespace fusion::solve::petsc
