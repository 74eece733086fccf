#include "Dialect/Dist/HaloNeed.h"

namespace fusion::dist {

HaloNeed::HaloNeed(HaloOp halo)
    : low(halo.getLow()), high(halo.getHigh()), ghosts(halo.getGhosts()),
      corners(halo.getCorners()), walls(halo.getWalls()), givens(halo.getGivens()) {}

HaloNeed::HaloNeed(const Footprint &footprint, const Axes &axes)
    : HaloNeed(footprint.extents.size()) {
  Value source = footprint.operand->get();
  BufferOp buffer = bufferOf(source);
  if (buffer.getStorage() == Storage::computed || buffer.getStorage() == Storage::slab)
    return;
  auto view = source.getDefiningOp<ViewOp>();
  bool hasWalls = false;
  for (auto [position, dim] : llvm::enumerate(storedDims(source))) {
    const Extent &extent = footprint.extents[position];
    if (view) {
      auto [lowWall, highWall] = axes.dirichletWalls(dim, buffer.getRules());
      hasWalls |= lowWall || highWall;
      walls |= (lowWall && extent.reachLow >= 0) || (highWall && extent.reachHigh >= 0);
      ghosts[position] = ruleAlong(buffer.getRules(), dim.axis) && extent.passesAnEnd();
    }
    if (ghosts[position] || axes.wraps(dim.axis) ||
        axes.maySplit(dim.axis, footprint.operand->getOwner())) {
      low[position] = extent.low;
      high[position] = extent.high;
    }
  }
  // A ghost can mirror a point on the far wall.
  walls |= hasWalls && llvm::is_contained(ghosts, true);
  corners = footprint.corners;
  if (walls || llvm::is_contained(ghosts, true))
    llvm::append_range(givens, view.getGivens());
}

bool HaloNeed::hasMargins() const {
  return llvm::any_of(llvm::seq(low.size()), [&](size_t dim) { return fills(dim); });
}

void HaloNeed::dropMargins() {
  HaloNeed bare(low.size());
  bare.walls = walls;
  if (walls)
    bare.givens = givens;
  *this = bare;
}

bool HaloNeed::coversMargins(const HaloNeed &other) const {
  if (!other.hasMargins())
    return true;
  // Walls and ghosts that were copied to a margin are as old as that margin.
  if ((!other.givens.empty() && givens != other.givens) || (other.walls && !walls) ||
      (other.corners && !corners))
    return false;
  return llvm::all_of(llvm::seq(low.size()), [&](size_t dim) {
    return low[dim] >= other.low[dim] && high[dim] >= other.high[dim] &&
           ghosts[dim] >= other.ghosts[dim];
  });
}

void HaloNeed::include(const HaloNeed &other) {
  for (size_t dim = 0; dim < low.size(); ++dim) {
    low[dim] = std::max(low[dim], other.low[dim]);
    high[dim] = std::max(high[dim], other.high[dim]);
    ghosts[dim] |= other.ghosts[dim];
  }
  corners |= other.corners;
  walls |= other.walls;
  if (givens.empty())
    givens = other.givens;
}

void HaloNeed::joinGhostsOf(const HaloNeed &valid) {
  for (size_t dim = 0; dim < low.size(); ++dim) {
    if (ghosts[dim] == valid.ghosts[dim] || !fills(dim))
      continue;
    low[dim] = std::max(low[dim], valid.low[dim]);
    high[dim] = std::max(high[dim], valid.high[dim]);
    ghosts[dim] = true;
    if (givens.empty())
      givens = valid.givens;
  }
}

void HaloNeed::meet(const HaloNeed &other) {
  bool sameRules = givens == other.givens;
  for (size_t dim = 0; dim < low.size(); ++dim) {
    low[dim] = std::min(low[dim], other.low[dim]);
    high[dim] = std::min(high[dim], other.high[dim]);
    ghosts[dim] &= other.ghosts[dim] && sameRules;
  }
  corners &= other.corners;
  walls &= other.walls && sameRules;
  if (!walls && !llvm::is_contained(ghosts, true))
    givens.clear();
}

HaloOp HaloNeed::create(OpBuilder &builder, Location loc, Value buffer) const {
  return HaloOp::create(builder, loc, buffer, givens, low, high, ghosts, corners, walls);
}

} // namespace fusion::dist
