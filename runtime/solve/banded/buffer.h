// Memory of the run's that a solver keeps from call to call.
#pragma once

#include "core/memory.h"
#include "core/placement.h"
#include "core/strided.h"

namespace fusion::solve::banded {

/// It moves, and loses its contents, only when it is asked for more than ever before.
class Buffer {
public:
  explicit Buffer(Memory &memory) : memory(memory) {}

  double *reals(Index count) {
    if (count > capacity) {
      start = reinterpret_cast<double *>(memory.reserve_alone(count * Index{sizeof(double)}));
      capacity = count;
    }
    return start;
  }

  /// Gives an array room for a box, which becomes all of its own.
  void house(Array &array, const Box &box) {
    array.slots = array.owned = array.window = box;
    choose_strides(array);
    const Index bytes = span_of(array) * bytes_of(array.element);
    auto *first = reinterpret_cast<std::byte *>(reals(bytes / Index{sizeof(double)} + 1));
    array.origin = first;
    array.origin = first - (View(array).at(array.rank, box) - first);
  }

private:
  Memory &memory;
  double *start = nullptr;
  Index capacity = 0;
};

} // namespace fusion::solve::banded
