// Carries out an itinerary on one rank.
#pragma once

#include "spectral/itinerary.h"
#include "spectral/transforms.h"

namespace fusion::spectral {

/// Its calls are collective over the team.
class Pipeline {
public:
  /// `team` is null if this rank is alone in it.
  Pipeline(Context::State &run, const Problem &problem, const Teams &teams, Communicator *team,
           const Support &support, Timer &hop_timer);
  Pipeline(const Pipeline &) = delete;
  Pipeline &operator=(const Pipeline &) = delete;

  void set_multiplier(const Launch &multiplier);
  void run(const Launch &load, const Launch &store);
  void run_part(const Launch &load, const Launch &store, std::span<const Interval> outer);

private:
  /// A hop in one direction. It carries one piece at a time.
  struct Link {
    int hop;
    bool returns;
    std::vector<std::unique_ptr<Exchange>> exchanges; ///< For each model, and each of its chunks.
    Exchange *travelling = nullptr;
    Index round = 0; ///< That of the piece that is travelling.

    void finish();
  };

  /// A stage in one direction. Links lie between steps.
  struct Step {
    int stage;
    Way way;
  };

  /// For lines of which about `width` modes are wanted.
  LineShape pruned_shape(int pass, Index width) const;
  Pass make_pass(int pass, const LineShape &shape) const;
  void add_link(int hop, bool returns, Communicator &team, Timer &timer);
  /// A piece's buffer on one side of a link, addressed as in round `like`.
  View buffer(const Link &link, bool near, Index round, int chunk, Index like) const;
  /// The target and the source, as the exchange addresses them.
  std::pair<View, View> ends(const Link &link, Index round, int chunk) const;
  void start(Link &link, Index round, int chunk) const;
  void advance(std::size_t step, Index round, const SlabKernel &load, const SlabKernel &store);

  Context::State &state;
  const Problem &problem;
  int rank;
  DimOrder all_dims;
  Itinerary itinerary;
  Workplace workplace;
  std::vector<Pass> passes;
  std::vector<Multiplier> multipliers;
  std::vector<Step> steps;
  std::vector<Link> links;
};

} // namespace fusion::spectral
