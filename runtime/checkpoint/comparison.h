// How a program and its params stand to the checkpoint that it is to go on from.
#pragma once

#include "io/checkpoint_manifest.h"
#include "io/description.h"

namespace fusion {

/// The manifest of this run's state, with no step, values or files yet.
Manifest describe_state(const Domain &domain, std::span<const OutputItem> items,
                        const Provenance &provenance);

/// What makes a restart impossible: each axis and field that differs.
std::vector<std::string> misfits(const Manifest &saved, const Manifest &present);

/// What a restart allows: each param that differs, and the spec's text.
std::vector<std::string> changes(const Manifest &saved, const Manifest &present);

} // namespace fusion
