// All that generated code includes, and the small steps between its calls of the runtime.
#pragma once

// A vector that is wider than the target's never crosses a call.
#pragma GCC diagnostic ignored "-Wpsabi"

#include "fusion/elementary.h"
#include "fusion/exchange.h"
#include "fusion/fetch.h"
#include "fusion/interp.h"
#include "fusion/math.h"
#include "fusion/processor.h"
#include "fusion/slices.h"
#include "fusion/spectral.h"
#include "fusion/tally.h"

// For a function so long that optimising it would take most of a build.
#ifdef __clang__
#define FUSION_UNOPTIMIZED [[clang::optnone]]
#else
#define FUSION_UNOPTIMIZED [[gnu::optimize("O0")]]
#endif

namespace fusion {

//===- A kernel's arguments
//---------------------------------------------------------------------===//

FUSION_INLINE Index begin_of(const Tile &tile, int dim) { return tile.box[dim].begin; }
FUSION_INLINE Index end_of(const Tile &tile, int dim) { return tile.box[dim].end; }
FUSION_INLINE Index end_of_pairs(Index begin, Index end) { return end - ((end - begin) & 1); }
FUSION_INLINE const Array &slab_of(const Tile &tile, int number = 0) { return tile.slab[number]; }
FUSION_INLINE Index stride_of(const Array &array, int dim) { return array.strides[dim]; }

template <class T>
FUSION_INLINE T *origin_of(const Array &array) {
  return array.data<T>();
}

template <class T>
FUSION_INLINE T *partial_of(const Array &array, const Tile &tile) {
  return array.data<T>() + tile.thread * partial_stride;
}

/// Whether stores to these arrays should bypass the caches; their rows must be aligned for that.
bool may_stream(const Tile &tile, Items<const Array *> arrays);

//===- Scalars
//----------------------------------------------------------------------------------===//

template <class T>
T value_of(const Array &array) {
  return *array.data<T>();
}

inline Complex widen(SingleComplex z) { return {z.re, z.im}; }
inline double widen(float x) { return x; }

template <class T>
void set_value(const Array &array, T value) {
  *array.data<T>() = value;
}

inline bool same_text(Text a, Text b) { return __builtin_strcmp(a, b) == 0; }

inline Index count_of(List list) { return list.count; }

/// An index out of range is clamped.
inline double item_of(List list, Index index) {
  return list.count == 0 ? 0 : list.items[math::min(math::max(index, Index{0}), list.count - 1)];
}

inline void require(Context &context, bool condition, Text message, Site site) {
  if (!condition)
    context.fail(message, site);
}

enum class Comparison : std::uint8_t { lt, le, gt, ge };

/// How many coordinates of an axis compare so with a value.
Index count_where(const Context &context, int axis, Points points, Comparison comparison,
                  double value);

} // namespace fusion
