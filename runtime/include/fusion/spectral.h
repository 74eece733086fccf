// Fourier transforms and filters, with the pointwise work on either side of them.
//
// A transform owns no array of the program. It asks kernels for its input and its multiplier, and
// hands its result to a kernel, a *slab* at a time: `Tile::slab` is memory of the transform's that
// holds at least `Tile::box`, addressed by global index, with its last dimension contiguous. Its
// dimensions are the kernel's own. So neither the input nor the result need ever exist whole.
#pragma once

#include "fusion/sweep.h"

namespace fusion {

enum class TransformKind : std::uint8_t { forward, inverse, filter };

/// One dimension of the input, and the same dimension of the result.
struct TransformDim {
  int axis; ///< A periodic axis if the dimension is transformed; otherwise any axis.
  Points points;
  /// The mode axis, or -1 if the dimension is a batch. It replaces `axis` in the result of
  /// `forward`, in the input of `inverse`, and in the multiplier of `filter`.
  int modes;
  bool in_multiplier; ///< The multiplier has this dimension. It has all the transformed ones.
};

struct TransformShape {
  TransformKind kind;
  Items<TransformDim> dims;
  Element input, multiplier, result; ///< Each `real` or `complex`.
  int input_layout, result_layout;   ///< The same for a filter. Either may split any axis.
};

/// Its calls are collective. Kernels are called from several threads at once, on disjoint boxes.
class Transform {
public:
  virtual ~Transform() = default;

  /// Before a filter's first `run`, and whenever its multiplier may have changed. The kernel can
  /// fill any modes, but only at this rank's own points along the batch dimensions.
  virtual void set_multiplier(const Launch &multiplier) = 0;

  /// `load` fills a slab at points that this rank owns in the input's layout. `store` takes each
  /// point that it owns in the result's layout, exactly once, but for those outside its bounds.
  /// At each point of the batch, every load on this rank comes before any store, so `store` may
  /// overwrite what `load` reads there.
  virtual void run(const Launch &load, const Launch &store) = 0;
};

/// Comes before `Context::allocate`, which takes transforms into account when it splits the
/// layouts. `repeats` says that it runs in a loop.
Transform &declare_transform(Context &context, Text label, const TransformShape &shape,
                             bool repeats, Site site);

/// Transforms along the same axes, which are run one after another on a few planes at a time.
class Relay {
public:
  virtual ~Relay() = default;

  /// Collective. Takes the load and the store of each transform in turn.
  virtual void run(Items<Launch> launches) = 0;
};

/// Comes before `Context::allocate`. Only the kernels of these transforms use the `batons`.
Relay &declare_relay(Context &context, Items<Transform *> transforms, Items<Array *> batons);

} // namespace fusion
