#include "plan/understudy.h"

#include "comm/halo_exchange.h"
#include "plan/counts.h"
#include "plan/solver_stand_in.h"
#include "plan/transform_stand_in.h"

#include <numeric>

namespace fusion {
namespace {

class SweepStandIn final : public Sweep {
public:
  SweepStandIn(Rehearsal &rehearsal, Sweep &real, int layout, Items<SweepDim> dims)
      : rehearsal(rehearsal), real(real), layout(layout) {
    for (const SweepDim &dim : dims)
      axes.push_back(dim.axis);
  }

  void add_stage(Items<StageDim> dims, Work work) override {
    real.add_stage(dims, work);
    cost += work.cost;
  }

  void add_halo(Halo &halo, Array &array, Items<const Array *> givens, Items<Fill> fills) override {
    real.add_halo(halo, array, givens, fills);
    halos.push_back({&halo, &array, givens});
  }

  void add_access(const Array &, Items<Index>) override {}
  void defer(Items<Launch> launches) override { run(launches); }

  void run(Items<Launch> launches) override {
    rehearsal.use(layout);
    if (rehearsal.admits(axes, cost))
      return real.run(launches);
    for (const auto &[halo, array, givens] : halos)
      halo->fill(*array, Givens(givens.data(), givens.size()));
  }

private:
  struct Use {
    Halo *halo;
    Array *array;
    std::vector<const Array *> givens;
  };

  Rehearsal &rehearsal;
  Sweep &real;
  int layout;
  std::vector<int> axes;
  Index cost = 0;
  std::vector<Use> halos;
};

class HaloStandIn final : public Halo {
public:
  HaloStandIn(Rehearsal &rehearsal, Halo &real, Account account)
      : rehearsal(rehearsal), real(real), account(rehearsal.open_account(std::move(account))) {}

  void start(Array &array, Givens givens) override {
    rehearsal.charge(account);
    if (rehearsal.admits(array))
      real.fill(array, givens);
  }
  void finish() override {}
  bool remote(int, int) const override { return false; }
  void fill_rows(const Array &, Givens, const Box &) const override {}
  void fill_around(Array &array, Givens givens, const Box &) override { start(array, givens); }

private:
  Rehearsal &rehearsal;
  Halo &real;
  Account &account;
};

class ReductionStandIn final : public Reduction {
public:
  ReductionStandIn(Rehearsal &rehearsal, Reduction &real, Items<ReductionItem> items,
                   Account account)
      : rehearsal(rehearsal), real(real), items(items),
        account(rehearsal.open_account(std::move(account))) {}

  void start() override { rehearsal.charge(account); }

  /// On one rank, a reduction only combines the threads' partials.
  void finish() override {
    real.run();
    for (const ReductionItem &item : items)
      rehearsal.makes_up(*item.array);
  }

  void run() override {
    start();
    finish();
  }

private:
  Rehearsal &rehearsal;
  Reduction &real;
  std::vector<ReductionItem> items;
  Account &account;
};

class RedistributionStandIn final : public Redistribution {
public:
  RedistributionStandIn(Rehearsal &rehearsal, ArrayRedistribution &real, Account account)
      : rehearsal(rehearsal), real(real), account(rehearsal.open_account(std::move(account))) {}

  void run() override {
    rehearsal.charge(account);
    if (rehearsal.admits(real.target))
      real.run();
  }

  Redistribution &actual() override { return real; }

private:
  Rehearsal &rehearsal;
  ArrayRedistribution &real;
  Account &account;
};

} // namespace

bool Understudy::slice(Array &target, const Array &source, Site site) {
  const auto count = [&](Domain &domain) { return count_slice(domain, target, source); };
  rehearsal.charge(rehearsal.account_of(target, {source.name, "slice", site, count}));
  // A small slice of a large array would still touch many of its pages.
  const bool admitted = rehearsal.admits(source, 0) && rehearsal.admits(target);
  return !rehearsal.makes_up(target) && admitted;
}

bool Understudy::gather(const Array &target, const Array &source, Site site) {
  const auto count = [&](Domain &domain) { return count_gather(domain, target, source); };
  rehearsal.charge(rehearsal.account_of(target, {source.name, "gather", site, count}));
  return rehearsal.admits(target);
}

bool Understudy::scan(const Array &array, int axis, Site site) {
  const auto count = [this, &array, axis](Domain &domain) {
    return count_scan(domain, array, axis, reproducible);
  };
  rehearsal.charge(rehearsal.account_of(array, {array.name, "scan", site, count}));
  return rehearsal.admits(array);
}

Sweep &Understudy::stand_in(Sweep &real, int layout, Items<SweepDim> dims) {
  return hire<SweepStandIn>(real, layout, dims);
}

Halo &Understudy::stand_in(Halo &real, const Array &array, Items<HaloDim> dims, HaloNeeds needs,
                           Site site) {
  memory.add_buffer([&array, dims = std::vector(dims), needs](Domain &domain, int rank) {
    const auto [sent, received] =
        halo_messages(domain, share_of(domain, array, rank), dims, needs, rank);
    return std::reduce(sent.begin(), sent.end()) + std::reduce(received.begin(), received.end());
  });
  const auto count = [&array, dims = std::vector(dims), needs](Domain &domain) {
    return count_halo(domain, array, dims, needs);
  };
  return hire<HaloStandIn>(real, Account{array.name, "exchange", site, count, false});
}

Reduction &Understudy::stand_in(Reduction &real, const std::string &name,
                                Items<ReductionItem> items, const Summation &summation, Site site) {
  const auto count = [items = std::vector(items), summation](Domain &domain) {
    return count_reduction(domain, items, summation);
  };
  return hire<ReductionStandIn>(real, items, Account{name, "combine", site, count});
}

Redistribution &Understudy::stand_in(ArrayRedistribution &real, Site site) {
  memory.pair(real.target, real.source);
  std::vector<Index> shape = {real.target.layout, real.source.layout,
                              bytes_of(real.source.element)};
  for (const Dim &dim : std::span(real.source.dims, real.source.rank)) {
    shape.insert(shape.end(), {dim.axis, static_cast<Index>(dim.points), dim.unsplit});
    if (real.reach == Reach::window)
      shape.insert(shape.end(), {-1, dim.low_margin, dim.high_margin});
  }
  const auto count = [&real, &known = transposes[shape]](Domain &domain) {
    return known ? *known : known.emplace(real.traffic(domain));
  };
  return hire<RedistributionStandIn>(real, Account{real.source.name, "transpose", site, count});
}

Transform &Understudy::stand_in(spectral::Problem problem, Text label, int threads, Site site) {
  TransformStandIn &transform = hire<TransformStandIn>(std::move(problem), label, threads, site);
  memory.add_buffer([&transform](Domain &, int) { return transform.costs().multiplier_bytes; });
  memory.add_buffer([&transform](Domain &, int) { return transform.costs().work_bytes; },
                    MemoryForecast::transforms);
  return transform;
}

Solver &Understudy::stand_in(solve::Equation &real) {
  SolverStandIn &solver = hire<SolverStandIn>(real);
  memory.add_buffer([&solver](Domain &domain, int rank) { return solver.bytes(domain, rank); });
  memory.add_buffer([&solver](Domain &domain, int) { return solver.shared_bytes(domain).spectrum; },
                    MemoryForecast::spectra);
  memory.add_buffer(
      [&solver](Domain &domain, int) { return solver.shared_bytes(domain).transforms; },
      MemoryForecast::transforms);
  return solver;
}

} // namespace fusion
