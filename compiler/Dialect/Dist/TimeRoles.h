// Which ops of a time loop may fall several steps behind the loop's own scalars.
#pragma once

#include "Dialect/Dist/Effects.h"

namespace fusion::dist {

/// On a sweep, a halo or a slice: it may be held back until a `dist.catch_up`.
constexpr StringLiteral deferredAttrName = "dist.deferred";

enum class TimeRole : std::uint8_t {
  free,     ///< Runs at once.
  tiled,    ///< A sweep, or a halo of what one writes, that is held back.
  probe,    ///< A slice of what such a sweep writes.
  follower, ///< Depends on a probe, and so runs after the tiles.
  barrier,  ///< Needs everything before it to have run.
};

class TimeRoles {
public:
  explicit TimeRoles(field::LoopOp loop);

  /// Why the loop cannot be tiled. If it is not empty, nothing else here has a meaning.
  const std::string &obstacle() const { return reason; }
  /// The blocks that hold tiled sweeps or probes, at any depth, and the ops directly in them.
  ArrayRef<Block *> blocks() const { return openBlocks; }
  const llvm::MapVector<Operation *, TimeRole> &all() const { return roles; }
  TimeRole of(Operation *op) const { return roles.lookup(op); }

  /// A sweep whose axes and layout all the tiled ones have.
  SweepOp model() const { return first; }
  /// What a point holds in all their full-size buffers.
  int64_t bytes() const;
  /// The smaller buffers that they read, and that free ops write.
  ArrayRef<Value> feeders() const { return fed.getArrayRef(); }

private:
  void findSweeps();
  bool suits(SweepOp sweep, const Touched &inLoop) const;
  /// Whether the sweeps use a buffer, and it has their axes and is split as they are.
  bool isTiled(Value buffer) const;
  bool isProbe(Operation *op) const;
  /// Gives false if what the probes read comes back to the sweeps or to the loop's control.
  bool assign(bool withProbes);
  void visit(Block &block, bool withProbes);
  TimeRole roleOf(Operation *op);
  bool findFollowers();

  field::LoopOp loop;
  SweepOp first;
  SetVector<Operation *> sweeps, halos;
  Touched ofSweeps;
  SmallVector<Block *> openBlocks;
  llvm::MapVector<Operation *, TimeRole> roles;
  SetVector<Value> fed;
  std::string reason;
};

} // namespace fusion::dist
