// The fields of a library while it waits, and the ways by which its host reaches them.
#pragma once

#include "fusion/host_types.h"
#include "run/run.h"

namespace fusion::host {

/// What the host gets wrong is thrown as a usage error, on every rank if the call is collective.
class Fields {
public:
  explicit Fields(Run &run) : run(run) {}

  /// The arrays have their dimensions in the declared order, and last until the run goes on.
  void lend(std::span<const OutputItem> items);

  fusion_array view(Text name, bool writes);
  fusion_array view_columns(Text name, bool writes, const fusion_array &wanted);
  /// Collective, as are the calls below.
  void put(Text name, const fusion_array *given) { copy(name, given, true); }
  void get(Text name, const fusion_array *given) { copy(name, given, false); }

  /// Counts a field as written if any rank has written to it.
  void agree();
  bool is_written(std::string_view name) { return find(name).is_written; }
  /// Gives what the host has written to the array that the run will read, which may be another.
  void take(Array &target, std::string_view name);

private:
  struct Field {
    std::string name, axes;
    const Array *array = nullptr;
    bool is_written = false;
  };
  /// Some of the host's memory, addressed as the field is.
  struct Parcel {
    Box box;
    View view;
    Element element;
  };

  Field &find(std::string_view name);
  std::vector<int> dims_of(const Field &field, const fusion_array &given) const;
  Parcel parcel_of(const Field &field, const fusion_array *given) const;
  Shares shares_of(const Field &field, const Box &own, bool must_be_apart) const;
  void copy(Text name, const fusion_array *given, bool inwards);
  void move(const Array &model, const Shares &targets, const View &target, const Shares &sources,
            const View &source);

  Run &run;
  std::vector<Field> fields;
  /// By the element and all the boxes, since a host moves the same ones again and again.
  std::map<std::vector<Index>, std::unique_ptr<Exchange>> exchanges;
};

} // namespace fusion::host
