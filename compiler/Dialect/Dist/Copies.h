// Which copies of each array, one for each layout, are current as a program runs.
#pragma once

#include "Dialect/Dist/Axes.h"

#include <bitset>

namespace fusion::dist {

/// The most layouts of one program; `assign-layouts` derives no more.
constexpr size_t mostLayouts = 64;
using LayoutSet = std::bitset<mostLayouts>;

/// One use of an array that has a choice of layouts.
struct Access {
  Operation *op;
  Value buffer;
  OpOperand *operand; ///< Holds it, or a view of it. Null for a rule's value, which follows that.
  Operation *owner;   ///< The op whose layout decides; null if any current copy will do.
  int64_t home;       ///< The layout to use if nothing else decides.
  bool reads, writes;
};

class Copies {
public:
  /// Before `place`, the copy of `buffer` in layout `to` must be renewed from that in `from`. The
  /// weight tells how often that is likely to happen.
  using Move = function_ref<void(Value buffer, int64_t from, int64_t to,
                                 OpBuilder::InsertPoint place, double weight)>;
  using LayoutOf = function_ref<int64_t(Operation *)>;
  /// Told of each access, and the layout in which it happens.
  using Use =
      function_ref<void(Operation *statement, const Access &, int64_t layout, double weight)>;

  Copies(func::FuncOp function, const Axes &axes);

  /// The same accesses, in parts that can each be followed alone. Most have just one array.
  SmallVector<Copies, 0> parts() const;

  size_t size() const { return accesses.size(); }
  /// Every access under an op, in program order.
  ArrayRef<Access> accessesOf(Operation *op) const;
  /// Those of a block's ops that hold an access or leave a loop, in order.
  ArrayRef<Operation *> opsIn(Block &block) const;

  /// Follows the program. The callbacks must not change it.
  void follow(LayoutOf layoutOf, Move move, Use use) const;

private:
  explicit Copies(func::FuncOp function) : function(function) {}
  void gather(Operation *op, const Axes &axes);
  void add(const Access &access);
  void addExit(Operation *exit);

  func::FuncOp function;
  SmallVector<Access> accesses;
  DenseMap<Operation *, std::pair<size_t, size_t>> spans;
  DenseMap<Block *, SmallVector<Operation *>> blocks;
};

} // namespace fusion::dist
