#include "solve/petsc/plugin/session.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace fusion::solve::petsc {
namespace {

constexpr PetscErrorCode success{};

std::string first_message;

/// Takes the place of PETSc's traceback.
PetscErrorCode note_error(MPI_Comm, int, const char *, const char *, PetscErrorCode code,
                          PetscErrorType type, const char *message, void *) {
  if (type == PETSC_ERROR_INITIAL)
    first_message = message ? message : "";
  return code;
}

int finish(MPI_Comm, int, void *, void *) {
  MPI_Comm ranks = PETSC_COMM_WORLD;
  static_cast<void>(PetscFinalize());
  MPI_Comm_free(&ranks);
  return MPI_SUCCESS;
}

/// `MPI_Finalize` begins by deleting the attributes of `MPI_COMM_SELF`, while MPI still works.
void finish_with_mpi() {
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
}

bool is_read_at_the_end(const std::string &name) {
  constexpr Text starts[] = {"-log_", "-options_", "-memory_", "-malloc_", "-objects_"};
  return std::ranges::any_of(starts, [&](Text start) { return name.starts_with(start); });
}

std::vector<std::string> start(MPI_Comm ranks, const OptionValues &options) {
  // A library's host may have started it, and so may another library, on some of the ranks.
  PetscBool has_started = PETSC_FALSE;
  check(PetscInitialized(&has_started));
  const bool is_first = on_all_ranks(!has_started, ranks);
  if (has_started) {
    set_options(nullptr, options);
    return {};
  }
  // PETSc keeps the pointers.
  static std::vector<std::string> words = {"fusion", "-no_signal_handler", "-skip_petscrc"};
  static std::vector<char *> pointers;
  for (const auto &[name, value] : options) {
    words.push_back(name);
    if (!value.empty())
      words.push_back(value);
  }
  pointers.reserve(words.size() + 1);
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  int argc = static_cast<int>(words.size());
  char **argv = pointers.data();

  MPI_Comm_dup(is_first ? ranks : MPI_COMM_SELF, &PETSC_COMM_WORLD);
  check(PetscPushErrorHandler(note_error, nullptr));
  check(PetscInitialize(&argc, &argv, nullptr, nullptr));
  finish_with_mpi();
  if (!is_first)
    return {};
  std::vector<std::string> unused = unused_in(nullptr, options, ranks);
  std::erase_if(unused, is_read_at_the_end);
  return unused;
}

} // namespace

void check(PetscErrorCode code) {
  if (code == success)
    return;
  std::string message = std::exchange(first_message, {});
  message.erase(std::min(message.find('\n'), message.size()));
  message.erase(message.find_last_not_of(" .!") + 1);
  const char *general = nullptr;
  if (message.empty() && PetscErrorMessage(code, &general, nullptr) == success && general)
    message = general;
  throw std::runtime_error(message);
}

void set_options(PetscOptions set, const OptionValues &values) {
  for (const auto &[name, value] : values)
    check(PetscOptionsSetValue(set, name.c_str(), value.empty() ? nullptr : value.c_str()));
}

std::vector<std::string> unused_in(PetscOptions set, const OptionValues &values, MPI_Comm ranks) {
  std::vector<std::string> unused;
  for (const auto &[name, value] : values) {
    PetscBool used = PETSC_FALSE;
    check(PetscOptionsUsed(set, name.c_str() + 1, &used));
    if (on_all_ranks(!used, ranks))
      unused.push_back(name);
  }
  return unused;
}

bool on_all_ranks(bool holds, MPI_Comm ranks) {
  MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LAND, ranks);
  return holds;
}

extern "C" [[gnu::visibility("default")]] const Plugin fusion_petsc_plugin = {start, make_engine};

} // namespace fusion::solve::petsc
