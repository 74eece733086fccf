// What a library's C functions call. Nothing is thrown from here, and any pointer may be null.
#include "core/error.h"
#include "host/instance.h"

#include <fmt/format.h>

namespace fusion::host {
namespace {

int on(Instance *instance, const std::function<void()> &call) {
  return instance ? instance->guarded(call) : FUSION_FAILED;
}

Text or_empty(Text text) { return text ? text : ""; }

Instance *create_on(const Library &library, const std::function<MPI_Comm()> &communicator) {
  auto *instance = new (std::nothrow) Instance(library);
  on(instance, [&] { instance->join(communicator); });
  return instance;
}

template <class T, class Value>
void tell(T *place, Value value) {
  if (place)
    *place = value;
}

} // namespace

Instance *create(const Library &library, MPI_Comm ranks) noexcept {
  return create_on(library, [&] { return ranks; });
}

Instance *create_from_fortran(const Library &library, int ranks) noexcept {
  return create_on(library, [&] { return MPI_Comm_f2c(ranks); });
}

int set_param(Instance *instance, Text name, Text value) noexcept {
  return on(instance, [&] { instance->set_param(or_empty(name), value); });
}

int set_number(Instance *instance, Text name, double value) noexcept {
  return on(instance, [&] { instance->set_param(or_empty(name), fmt::to_string(value).c_str()); });
}

int set_option(Instance *instance, Text option, Text value) noexcept {
  return on(instance, [&] { instance->set_option(or_empty(option), value); });
}

int start(Instance *instance) noexcept {
  return on(instance, [&] { instance->start(); });
}

int step(Instance *instance, Index count) noexcept {
  return on(instance, [&] { instance->step(count); });
}

int call(Instance *instance, Text pipeline, int count, const double *arguments) noexcept {
  const std::size_t given = arguments ? std::max(count, 0) : 0;
  return on(instance, [&] { instance->call(or_empty(pipeline), {arguments, given}); });
}

int clock(Instance *instance, std::int64_t *step, double *time, int *ended) noexcept {
  return on(instance, [&] {
    tell(step, instance->steps);
    tell(time, instance->time);
    tell(ended, instance->has_ended);
  });
}

int view(Instance *instance, Text field, int writes, fusion_array *array) noexcept {
  return on(instance, [&] { tell(array, instance->fields().view(or_empty(field), writes != 0)); });
}

int view_columns(Instance *instance, Text field, int writes, fusion_array *array) noexcept {
  return on(instance,
            [&] { *array = instance->fields().view_columns(field, writes != 0, *array); });
}

int put(Instance *instance, Text field, const fusion_array *array) noexcept {
  return on(instance, [&] { instance->fields().put(or_empty(field), array); });
}

int get(Instance *instance, Text field, const fusion_array *array) noexcept {
  return on(instance, [&] { instance->fields().get(or_empty(field), array); });
}

int finish(Instance *instance) noexcept {
  return on(instance, [&] { instance->finish(); });
}

Text error(const Instance *instance) noexcept {
  return instance ? instance->message.c_str() : "error: there is no instance";
}

int destroy(Instance *instance) noexcept {
  if (!instance)
    return FUSION_OK;
  const int status = finish(instance);
  // Freeing its communicators would otherwise wait for ever, or abort.
  if (instance->is_whole())
    delete instance;
  return status;
}

} // namespace fusion::host
