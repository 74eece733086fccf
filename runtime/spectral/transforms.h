// The transforms of a run, and what they share.
#pragma once

#include "core/memory.h"
#include "profile/timers.h"
#include "spectral/plans.h"
#include "spectral/problem.h"

namespace fusion::spectral {

class DeclaredTransform : public Transform {
public:
  DeclaredTransform(Problem problem, Text label, Site site)
      : problem(std::move(problem)), label(label), site(site) {}

  /// Collective. Makes plans and buffers, once the layouts are split.
  virtual void prepare() = 0;
  /// As `run`, at just these points of the first dimensions. The transform must send nothing.
  virtual void run_part(const Launch &load, const Launch &store, std::span<const Interval> outer,
                        Stopwatch::Call call) = 0;

  const Problem problem;
  const Text label;
  const Site site;
};

/// Collective, once the layouts are split. A transform for the runtime's own use, whose time counts
/// as its caller's.
std::unique_ptr<Transform> make_transform(Context::State &run, Problem problem);

class Transforms {
public:
  explicit Transforms(Memory &memory) : memory(memory) {}

  /// Collective. Prepares those declared since the last call.
  void prepare();

  /// Transforms run one at a time and keep nothing in their buffers, so all use the same memory.
  void require(Index bytes) { needed = std::max(needed, bytes); }
  /// As much as has been required. It moves if that has grown.
  std::byte *workspace();

  Plans plans;
  std::vector<std::unique_ptr<DeclaredTransform>> declared;
  std::vector<std::unique_ptr<Relay>> relays;
  /// Those of `make_transform`. They outlive it, since exchanges tell their choices apart by timer.
  std::deque<Timer> unreported;

private:
  Memory &memory;
  std::size_t prepared = 0;
  std::byte *start = nullptr;
  Index needed = 0, reserved = 0;
};

} // namespace fusion::spectral
