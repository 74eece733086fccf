// The entry points of a library. `templates/library/library.h.j2` says what each does.
#pragma once

#include "fusion/host_types.h"
#include "fusion/processor.h"
#include "fusion/program.h"

#include <mpi.h>

namespace fusion::host {

struct PipelineInfo {
  Text name;
  Text types; ///< An `i` or an `r` for each argument, or null if it does not take numbers.
};

struct Library {
  const Program &program;
  Items<PipelineInfo> pipelines;
  bool has_steps;
  const Demands &demands;
  Text target;
};

class Instance;

Instance *create(const Library &library, MPI_Comm ranks) noexcept;
Instance *create_from_fortran(const Library &library, int ranks) noexcept;
int set_param(Instance *instance, Text name, Text value) noexcept;
int set_number(Instance *instance, Text name, double value) noexcept;
int set_option(Instance *instance, Text option, Text value) noexcept;
int start(Instance *instance) noexcept;
int step(Instance *instance, Index count) noexcept;
int call(Instance *instance, Text pipeline, int count, const double *arguments) noexcept;
int clock(Instance *instance, std::int64_t *step, double *time, int *ended) noexcept;
int view(Instance *instance, Text field, int writes, fusion_array *array) noexcept;
/// For Fortran. The array brings its type, rank and axes, the fastest first, and gets in `size` the
/// shape of the memory round it.
int view_columns(Instance *instance, Text field, int writes, fusion_array *array) noexcept;
int put(Instance *instance, Text field, const fusion_array *array) noexcept;
int get(Instance *instance, Text field, const fusion_array *array) noexcept;
int finish(Instance *instance) noexcept;
Text error(const Instance *instance) noexcept;
int destroy(Instance *instance) noexcept;

} // namespace fusion::host
