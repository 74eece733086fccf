// PETSc's state in the process: its start and end, its errors, objects and options.
#pragma once

#include "solve/petsc/engine.h"

#include <petscksp.h>

namespace fusion::solve::petsc {

/// Throws PETSc's message, if the code is that of an error.
void check(PetscErrorCode code);

/// Owns an object of PETSc's.
template <class Object, PetscErrorCode (*destroy)(Object *)>
class Handle {
public:
  Handle() = default;
  Handle(const Handle &) = delete;
  Handle &operator=(const Handle &) = delete;
  ~Handle() { reset(); }

  void reset() {
    if (object)
      static_cast<void>(destroy(&object));
    object = nullptr;
  }
  /// Where a call may put a new object, in place of the present one.
  Object *renew() {
    reset();
    return &object;
  }
  operator Object() const { return object; }

private:
  Object object = nullptr;
};

using Matrix = Handle<Mat, MatDestroy>;
using Vector = Handle<Vec, VecDestroy>;
using IndexSet = Handle<IS, ISDestroy>;
using OptionSet = Handle<PetscOptions, PetscOptionsDestroy>;

void set_options(PetscOptions set, const OptionValues &values);
/// Collective. Those of `values` that no rank has read from the set.
std::vector<std::string> unused_in(PetscOptions set, const OptionValues &values, MPI_Comm ranks);

/// While it lives, PETSc reads no other options than these.
class UsingOptions {
public:
  explicit UsingOptions(PetscOptions set) { check(PetscOptionsPush(set)); }
  UsingOptions(const UsingOptions &) = delete;
  UsingOptions &operator=(const UsingOptions &) = delete;
  ~UsingOptions() { static_cast<void>(PetscOptionsPop()); }
};

/// Collective.
bool on_all_ranks(bool holds, MPI_Comm ranks);

std::unique_ptr<Engine> make_engine(MPI_Comm ranks);

} // namespace fusion::solve::petsc
