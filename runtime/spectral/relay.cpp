// Runs transforms that feed each other a few planes at a time, so that their results stay in cache.
#include "run/run.h"
#include "spectral/phase.h"

namespace fusion {
namespace spectral {
namespace {

/// Those of a few real arrays fit in a core's second cache.
constexpr Index plane_points = 1 << 14;

Turns turns_of(std::span<DeclaredTransform *const> members, int threads) {
  Turns turns = {{}, {}, {}, {}, Tuning::current(threads).tiny ? 1 : plane_points, threads};
  for (const ProblemDim &dim : members[0]->problem.dims) {
    const bool is_outer = turns.inner.empty() && !dim.transformed();
    (is_outer ? turns.outer : turns.inner)
        .push_back({dim.declared.axis, dim.declared.points, 0, 0, false});
    if (dim.transformed())
      turns.whole_axes.insert(turns.whole_axes.end(), {dim.declared.axis, dim.declared.modes});
  }
  for (const DeclaredTransform *member : members)
    turns.layouts.insert(turns.layouts.end(),
                         {member->problem.space_layout, member->problem.mode_layout});
  return turns;
}

/// Gives the same memory the indices of other planes.
void slide(Array &baton, int outer, const Box &planes) {
  for (int dim = 0; dim < outer; ++dim) {
    const Index distance = planes[dim].begin - baton.window[dim].begin;
    baton.origin =
        baton.data<std::byte>() - distance * baton.strides[dim] * bytes_of(baton.element);
    baton.window[dim] = {planes[dim].begin, baton.window[dim].end + distance};
  }
}

class RunningRelay final : public Relay {
public:
  RunningRelay(Run &state, Items<Transform *> transforms, Items<Array *> given)
      : state(state), batons(given) {
    for (Transform *transform : transforms)
      members.push_back(dynamic_cast<DeclaredTransform *>(transform));
    turns = turns_of(members, state.threads);
    for (Array *baton : batons)
      baton->turns = &turns;
  }

  void run(Items<Launch> launches) override {
    const Launch *kernels = launches.begin();
    if (!takes_turns)
      takes_turns = !state.understudy && state.domain.allows(turns);
    if (!*takes_turns) {
      for (std::size_t i = 0; i < members.size(); ++i)
        members[i]->run(kernels[2 * i], kernels[2 * i + 1]);
      return;
    }
    const Array &model = *batons[0];
    const int outer = static_cast<int>(turns.outer.size());
    if (volume(model.rank, model.owned) == 0)
      return;
    Sizes sizes{};
    for (int dim = 0; dim < outer; ++dim)
      sizes[dim] = model.window[dim].size();
    const Cells all(outer, model.owned, sizes);
    for (Index turn = 0; turn < all.count(); ++turn) {
      const Box planes = all[turn];
      for (Array *baton : batons)
        slide(*baton, outer, planes);
      for (std::size_t i = 0; i < members.size(); ++i)
        members[i]->run_part(kernels[2 * i], kernels[2 * i + 1], {planes.dims, turns.outer.size()},
                             turn == 0 ? Stopwatch::new_call : Stopwatch::same_call);
    }
  }

private:
  Run &state;
  std::vector<DeclaredTransform *> members;
  std::vector<Array *> batons;
  Turns turns;
  std::optional<bool> takes_turns; ///< Known once the layouts are split.
};

} // namespace
} // namespace spectral

Relay &declare_relay(Context &context, Items<Transform *> transforms, Items<Array *> batons) {
  Run &run = context.internals();
  return *run.transforms.relays.emplace_back(
      std::make_unique<spectral::RunningRelay>(run, transforms, batons));
}

} // namespace fusion
