// The folder of a run's checkpoints. Each is a folder in it, which gets its name only once it is
// whole and loses it before any of it is removed. One rank makes these calls.
#pragma once

#include "fusion/types.h"

#include <filesystem>
#include <vector>

namespace fusion {

std::filesystem::path checkpoint_path(const std::filesystem::path &folder, Index step);
std::filesystem::path draft_path(const std::filesystem::path &folder);
/// Of a file that only saves a restart time, such as the response matrices of one operator.
std::filesystem::path aid_path(const std::filesystem::path &folder, std::uint64_t fingerprint);

/// The steps of the checkpoints, the newest first.
std::vector<Index> checkpoint_steps(const std::filesystem::path &folder);
/// Damaged ones count.
bool has_checkpoints(const std::filesystem::path &folder);

/// Makes the folder, and marks the outputs beside it as those of a run that a restart may begin
/// again.
void await_first_checkpoint(const std::filesystem::path &folder);
bool awaits_first_checkpoint(const std::filesystem::path &folder);
/// Undoes that, and removes the folder unless it holds something else.
void expect_no_checkpoint(const std::filesystem::path &folder);

/// Makes the draft, whose files are on disk, the newest checkpoint.
void commit_draft(const std::filesystem::path &folder, Index step);
/// Removes all but the newest two. What cannot be removed stays.
void remove_old_checkpoints(const std::filesystem::path &folder);
void remove_other_aids(const std::filesystem::path &folder,
                       const std::vector<std::filesystem::path> &kept);
/// Removes what a job that was killed has left half written or half removed.
void remove_drafts(const std::filesystem::path &folder);
/// Keeps damaged checkpoints under other names, so that the run can take those steps' anew.
void set_damaged_aside(const std::filesystem::path &folder, const std::vector<Index> &steps);

} // namespace fusion
