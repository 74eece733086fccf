// The arrays of a run.
#pragma once

#include "comm/domain.h"
#include "comm/in_order.h"
#include "comm/lanes.h"
#include "core/placement.h"

#include <deque>
#include <set>

namespace fusion {

class Arrays {
public:
  Arrays(Domain &domain, Memory &memory, Lanes &lanes)
      : domain(domain), memory(memory), lanes(lanes) {}

  Array &declare(Text name, Element element, int layout, Items<Dim> dims, Lifetime lifetime);
  /// Collective. A new array of zeros with the boxes and strides of another, for the whole run.
  Array &allocate_like(const Array &model, int threads);
  /// As `Context::reordered`.
  Array &reordered(const Array &array, const std::vector<int> &axes);
  /// The two hold the same values, so they become twins if every rank has the same slots of both.
  void pair(Array &a, Array &b) { pairs.emplace_back(&a, &b); }
  /// Collective. Gives boxes and memory to the arrays declared since the last call.
  void allocate(int threads);
  /// Those that the next call will house.
  std::span<const Tenant> waiting() const { return homeless; }
  /// Twins have one memory.
  bool are_twins(const Array &a, const Array &b) const { return eldest(&a) == eldest(&b); }
  /// Exchanges the memory of two arrays, and so of their twins.
  void swap(Array &a, Array &b);

private:
  /// The twin that was given the memory, which may be the array itself.
  const Array *eldest(const Array *array) const;
  /// Takes the younger of each pair of twins off the list of the homeless.
  void find_twins();
  /// Collective. Houses a large constant once a node, if that saves memory.
  bool share(Array &array);

  Domain &domain;
  Memory &memory;
  Lanes &lanes;
  std::deque<Array> arrays;
  std::vector<Tenant> homeless;
  std::vector<std::pair<Array *, Array *>> pairs;
  std::map<Array *, Array *, std::less<>> elders; ///< The eldest twin of each other twin.
  std::set<const Array *> lodgers; ///< Those housed in memory that later holds others.
  InOrder<SharedMemory> constants;
  std::map<std::pair<const Array *, std::vector<int>>, Array> reorderings;
};

} // namespace fusion
