#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_SKEWSWEEPS
#include "Dialect/Dist/Passes.h.inc"

namespace {

struct Skew {
  int64_t lag = 0, low = 0, high = 0;
};

/// A stage or a halo, as far as the ones after it care.
struct Member {
  llvm::MapVector<Value, Spread> reads;
  DenseSet<Value> writes;
  SmallVector<Skew, 4> skews;
};

/// How much further in than its margins a fill may read: a mirror image lies one slot deeper, and
/// the last slot of an axis may be spare.
constexpr int64_t fillDepth = 2;

class Skewer {
public:
  explicit Skewer(SweepOp sweep) : dims(sweep.getFirstStage().getDims()), coupled(dims.size()) {}

  void add(StageOp stage) {
    Member member = describe(stage);
    for (auto &[buffer, spread] : member.reads)
      for (HaloOp halo : halos)
        if (halo.getBuffer() == buffer)
          waitForMargins(member, spread, halo);
    for (HaloOp halo : halos)
      if (member.writes.contains(halo.getBuffer()))
        spareWhatIsSent(member, halo);
    for (const Member &earlier : stages)
      follow(member, earlier);

    MLIRContext *context = stage.getContext();
    stage.setSkewsAttr(
        ArrayAttr::get(context, llvm::map_to_vector(member.skews, [&](Skew skew) -> Attribute {
                         return SkewAttr::get(context, skew.lag, skew.low, skew.high);
                       })));
    stages.push_back(std::move(member));
  }

  void add(HaloOp halo) { halos.push_back(halo); }

  SmallVector<Dim> coupledDims() const {
    return llvm::map_to_vector(coupled.set_bits(), [&](unsigned dim) { return dims[dim]; });
  }

private:
  Member describe(StageOp stage) const {
    Member member;
    member.skews.resize(dims.size());
    for (auto write : stage.getBody()->getOps<WriteOp>())
      member.writes.insert(write.getBuffer());
    member.reads = spreadsOf(stage);
    return member;
  }

  /// Calls `visit` with the sweep's and the buffer's position of each axis that a halo fills.
  void forFilledAxes(HaloOp halo, function_ref<void(unsigned, size_t)> visit) const {
    for (auto [position, dim] : llvm::enumerate(storedDims(halo.getBuffer())))
      if (halo.getLow()[position] || halo.getHigh()[position] || halo.getGhosts()[position])
        if (field::pointsAlong(dims, dim.axis))
          visit(positionOf(dims, dim.axis), position);
  }

  void waitForMargins(Member &member, const Spread &spread, HaloOp halo) const {
    forFilledAxes(halo, [&](unsigned dim, size_t position) {
      Skew &skew = member.skews[dim];
      skew.low = std::max(skew.low, -spread[dim].first);
      skew.high = std::max(skew.high, spread[dim].second + halo.getGhosts()[position]);
    });
  }

  void spareWhatIsSent(Member &member, HaloOp halo) const {
    int64_t depth = std::max(*llvm::max_element(halo.getLow()), *llvm::max_element(halo.getHigh()));
    forFilledAxes(halo, [&](unsigned dim, size_t) {
      Skew &skew = member.skews[dim];
      skew.low = std::max(skew.low, depth + fillDepth);
      skew.high = std::max(skew.high, depth + fillDepth);
    });
  }

  /// Point `p` of `member` must come after the points `p + first .. p + last` of `earlier`.
  void order(Member &member, const Member &earlier, unsigned dim, int64_t first, int64_t last) {
    Skew &skew = member.skews[dim];
    const Skew &before = earlier.skews[dim];
    // A lag never shrinks along a dependence, so the runtime may scale all lags up.
    skew.lag = std::max(skew.lag, before.lag + std::max<int64_t>(last, 0));
    skew.low = std::max(skew.low, before.low - first);
    skew.high = std::max(skew.high, before.high + last);
    if (first != 0 || last != 0)
      coupled.set(dim);
  }

  void follow(Member &member, const Member &earlier) {
    for (unsigned dim = 0; dim < dims.size(); ++dim) {
      for (const auto &[buffer, spread] : member.reads)
        if (earlier.writes.contains(buffer))
          order(member, earlier, dim, spread[dim].first, spread[dim].second);
      for (Value buffer : member.writes) {
        if (auto found = earlier.reads.find(buffer); found != earlier.reads.end())
          order(member, earlier, dim, -found->second[dim].second, -found->second[dim].first);
        if (earlier.writes.contains(buffer))
          order(member, earlier, dim, 0, 0);
      }
    }
  }

  Dims dims;
  llvm::BitVector coupled;
  SmallVector<Member> stages;
  SmallVector<HaloOp> halos;
};

/// No skew can order a pick, so an earlier pass must have kept its source from being written.
LogicalResult checkPicks(SweepOp sweep) {
  DenseSet<Value> written;
  sweep.walk([&](WriteOp write) { written.insert(write.getBuffer()); });
  auto check = [&](ReadOp read) -> WalkResult {
    if (!read.getPicked().empty() && written.contains(read.getBuffer()))
      return read.emitOpError("picks from a buffer that its sweep writes");
    return WalkResult::advance();
  };
  return failure(sweep.walk(check).wasInterrupted());
}

struct SkewSweeps : impl::SkewSweepsBase<SkewSweeps> {
  void runOnOperation() override {
    getOperation().walk([&](SweepOp sweep) {
      if (failed(checkPicks(sweep)))
        return signalPassFailure();
      Skewer skewer(sweep);
      for (Operation &op : *sweep.getBody())
        llvm::TypeSwitch<Operation *>(&op).Case<StageOp, HaloOp>(
            [&](auto member) { skewer.add(member); });
      Builder builder(sweep);
      sweep.setCoupledAttr(axisNames(builder, skewer.coupledDims()));
    });
  }
};

} // namespace
} // namespace fusion::dist
