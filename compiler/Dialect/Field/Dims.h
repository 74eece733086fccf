// The axes of a value, each with its location, and the algebra of such sets.
#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

#include <cstdint>
#include <optional>

namespace fusion {
using namespace mlir; // NOLINT(google-build-using-namespace): the compiler is written in MLIR.
} // namespace fusion

namespace fusion::field {

/// The most axes that one value may have. The runtime's `max_rank` is the same.
constexpr unsigned maxRank = 12;

/// Which points of an axis a value lies on.
enum class Points : std::uint8_t { Whole, Half, Either };

struct Dim {
  StringAttr axis;
  Points points = Points::Whole;

  bool operator==(const Dim &) const = default;
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's hashing finds it by this name.
inline llvm::hash_code hash_value(const Dim &dim) {
  return llvm::hash_combine(dim.axis, dim.points);
}

using Dims = SmallVector<Dim, 4>;

/// Whether this is `i1`, `i64`, `f64` or `complex<f64>`.
bool isScalar(Type type);

/// An array's element type; any other type is its own.
Type elementOf(Type type);
inline Type elementOf(Value value) { return elementOf(value.getType()); }

/// An array's axes, sorted by name; any other type has none.
ArrayRef<Dim> dimsOf(Type type);
inline ArrayRef<Dim> dimsOf(Value value) { return dimsOf(value.getType()); }

/// The array with these axes, given in any order, or the bare element type if there are none.
Type valueType(Type element, ArrayRef<Dim> dims);

/// The location along `axis`, or nothing if that axis is absent.
std::optional<Points> pointsAlong(ArrayRef<Dim> dims, StringAttr axis);

/// Broadcasts by axis name. Gives nothing if whole and half points are mixed.
std::optional<Dims> merge(ArrayRef<Dim> left, ArrayRef<Dim> right);

/// Leaves out the axes named by an array of strings.
Dims without(ArrayRef<Dim> dims, ArrayAttr axes);

/// Whether `outer` has each axis of `inner`, at its location unless that is `either`.
bool covers(ArrayRef<Dim> outer, ArrayRef<Dim> inner);

/// The location reached by a shift of so many half steps.
Points shifted(Points points, int64_t halves);

} // namespace fusion::field
