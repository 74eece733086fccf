#include "solve/petsc/plugin/defaults.h"

#include <sstream>

namespace fusion::solve::petsc {
namespace {

/// Preconditioned on the right, so that it measures the true residual.
void use_gmres(OptionValues &options, const std::string &prefix, const Recipe &recipe) {
  if (recipe.options.contains(prefix + "ksp_type"))
    return;
  options[prefix + "ksp_type"] = "gmres";
  options[prefix + "ksp_pc_side"] = "right";
  options[prefix + "ksp_gmres_restart"] = "100";
  options[prefix + "ksp_gmres_cgs_refinement_type"] = "refine_ifneeded";
}

void use_mumps(OptionValues &options, const std::string &prefix, const Traits &traits) {
  // MUMPS's Cholesky is an LDL^T that pivots, so it takes indefinite matrices too.
  options[prefix + "pc_type"] = traits.symmetric ? "cholesky" : "lu";
  options[prefix + "pc_factor_mat_solver_type"] = "mumps";
}

void use_ordering(OptionValues &options, const std::string &prefix, Ordering ordering) {
  options[prefix + "mat_mumps_icntl_7"] = std::to_string(static_cast<int>(ordering));
}

/// A part of a regular operator may be singular, and still make a good preconditioner this way.
void mend_null_pivots(OptionValues &options, const std::string &prefix) {
  options[prefix + "mat_mumps_icntl_24"] = "1";
  options[prefix + "mat_mumps_cntl_3"] = "1e-12";
  options[prefix + "mat_mumps_cntl_5"] = "1";
}

/// Leaves the scaling to each factorisation, and the analysis with no matching of large entries.
void analyse_pattern_only(OptionValues &options) {
  options["-mat_mumps_icntl_6"] = "0";
  options["-mat_mumps_icntl_8"] = "7";
  options["-mat_mumps_icntl_12"] = "1";
}

void use_low_rank_blocks(OptionValues &options, double eps) {
  std::ostringstream exact;
  exact << std::hexfloat << eps;
  options["-mat_mumps_icntl_35"] = "2"; // Keep the factors compressed.
  options["-mat_mumps_cntl_7"] = exact.str();
}

void use_bddc(OptionValues &options, const std::string &prefix, const Recipe &recipe,
              const Traits &traits) {
  for (const Text part : {"pc_bddc_dirichlet_", "pc_bddc_neumann_", "pc_bddc_coarse_redundant_"}) {
    use_mumps(options, prefix + part, traits);
    use_ordering(options, prefix + part, recipe.ordering);
    mend_null_pivots(options, prefix + part);
  }
  options[prefix + "pc_bddc_use_faces"] = "true";
  options[prefix + "pc_is_use_stiffness_scaling"] = "true";
}

} // namespace

bool keeps_only_pattern(const Recipe &recipe, const Traits &traits) {
  // Where the diagonal has no pivots to offer, an analysis needs the values to find them.
  return recipe.method != Method::petsc && recipe.options.empty() && !traits.subdomains &&
         !traits.zero_on_diagonal;
}

OptionValues default_options(const Recipe &recipe, const Traits &traits) {
  OptionValues options;
  use_ordering(options, "-", recipe.ordering);
  if (keeps_only_pattern(recipe, traits))
    analyse_pattern_only(options);
  if (traits.matrix_free)
    mend_null_pivots(options, "-");
  if (recipe.method == Method::petsc) {
    if (!traits.symmetric)
      options["-pc_gamg_symmetrize_graph"] = "true";
    // PETSc's usual incomplete factors do not pivot.
    if (traits.zero_on_diagonal && !recipe.options.contains("-pc_type"))
      use_mumps(options, "-", traits);
  } else if (!traits.subdomains) {
    // With one subdomain, this is what BDDC and FETI-DP come to.
    use_mumps(options, "-", traits);
    options["-ksp_type"] = "preonly";
    if (recipe.method == Method::lowrank)
      use_low_rank_blocks(options, recipe.eps);
    if (recipe.method == Method::lowrank || traits.matrix_free)
      use_gmres(options, "-", recipe);
  } else if (recipe.method == Method::bddc) {
    use_gmres(options, "-", recipe);
    options["-pc_type"] = "bddc";
    use_bddc(options, "-", recipe, traits);
  } else {
    options["-ksp_type"] = "fetidp";
    use_gmres(options, "-fetidp_", recipe);
    use_bddc(options, "-fetidp_bddc_", recipe, traits);
  }
  return options;
}

} // namespace fusion::solve::petsc
