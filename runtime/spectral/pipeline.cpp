#include "spectral/pipeline.h"

#include "run/run.h"

namespace fusion::spectral {
namespace {

View permuted(const View &view, const DimOrder &order) {
  View result = view;
  for (std::size_t i = 0; i < order.size(); ++i)
    result.strides[i] = view.strides[order[i]];
  return result;
}

} // namespace

Pipeline::Pipeline(Run &run, const Problem &problem, const Teams &teams, Communicator *team,
                   const Support &support, Timer &hop_timer)
    : state(run), problem(problem), rank(team != nullptr ? team->rank() : 0),
      all_dims(order_ending(problem.rank(), {})),
      itinerary(problem, teams, teams.box_of(problem, run.ranks().rank()), support,
                Tuning::current(run.threads)),
      workplace(itinerary, rank, Tuning::current(run.threads)) {
  const Route &route = itinerary.route;
  for (int pass = 0; pass < std::ssize(route.order); ++pass)
    passes.push_back(
        make_pass(pass, pruned_shape(pass, std::ssize(route.kept[route.order[pass]]))));
  for (const Box &box : itinerary.multiplier_boxes(rank))
    multipliers.emplace_back(problem, route, box,
                             run.memory.reserve_alone(Multiplier::bytes_for(problem, route, box)));
  run.transforms.require(workplace.bytes);

  const int hops = static_cast<int>(itinerary.hops.size());
  for (int hop = 0; problem.way != Way::inverse && hop < hops; ++hop) {
    steps.push_back({hop, Way::forward});
    add_link(hop, false, *team, hop_timer);
  }
  steps.push_back({hops, problem.way});
  for (int hop = hops - 1; problem.way != Way::forward && hop >= 0; --hop) {
    add_link(hop, true, *team, hop_timer);
    steps.push_back({hop, Way::inverse});
  }
}

LineShape Pipeline::pruned_shape(int pass, Index width) const {
  const Route &route = itinerary.route;
  const LineShape shape = shape_of(problem, route, pass);
  // What a filter keeps depends on the team's part of the batch, and on its earlier multipliers.
  if (!problem.prunes || (problem.fixed_order && problem.is_filter()))
    return shape;
  return shape.pruned_to(width, std::ssize(route.kept[route.order[pass]]), widest_vector_bits());
}

Pass Pipeline::make_pass(int pass, const LineShape &shape) const {
  const Route &route = itinerary.route;
  const int dim = route.order[pass];
  return {shape, state.transforms.plans.get(shape), order_of(problem, route, pass), route.kept[dim],
          dim == route.halved};
}

void Pipeline::add_link(int hop, bool returns, Communicator &team, Timer &timer) {
  Link &link = links.emplace_back(Link{hop, returns, {}});
  for (const Index model : itinerary.models())
    for (int chunk = 0; chunk < itinerary.hops[hop].chunks; ++chunk) {
      const auto [near, far] = itinerary.shares(hop, model, chunk);
      const RedistributionPlan plan =
          plan_redistribution(problem.rank(), itinerary.hops[hop].element, returns ? far : near,
                              returns ? near : far, rank);
      const auto [target, source] = ends(link, model, chunk);
      link.exchanges.push_back(make_exchange(state, team, plan, target, source, timer));
    }
}

View Pipeline::buffer(const Link &link, bool near, Index round, int chunk, Index like) const {
  const int copy = static_cast<int>((round + (near ? chunk : 0)) % 2) + (link.returns ? 2 : 0);
  std::byte *memory = state.transforms.workspace();
  if (near)
    return workplace.near[link.hop].view(memory, copy,
                                         itinerary.near_box(link.hop, like, chunk, rank));
  return workplace.far[link.hop].view(memory, copy, itinerary.far_box(link.hop + 1, like, rank));
}

std::pair<View, View> Pipeline::ends(const Link &link, Index round, int chunk) const {
  const auto side = [&](bool near) {
    return permuted(buffer(link, near, round, chunk, itinerary.model_of(round)),
                    itinerary.hops[link.hop].order);
  };
  return {side(link.returns), side(!link.returns)};
}

void Pipeline::Link::finish() {
  if (travelling != nullptr)
    std::exchange(travelling, nullptr)->finish();
}

void Pipeline::start(Link &link, Index round, int chunk) const {
  link.finish();
  const int chunks = itinerary.hops[link.hop].chunks;
  link.travelling = link.exchanges[(itinerary.model_of(round) > 0 ? chunks : 0) + chunk].get();
  link.round = round;
  const auto [target, source] = ends(link, round, chunk);
  link.travelling->start(target, source);
}

void Pipeline::advance(std::size_t step, Index round, const SlabKernel &load,
                       const SlabKernel &store) {
  const auto [stage, way] = steps[step];
  Link *in = step > 0 ? &links[step - 1] : nullptr,
       *out = step < links.size() ? &links[step] : nullptr;
  const int chunks = stage < std::ssize(itinerary.hops) ? itinerary.hops[stage].chunks : 1;
  const Multiplier *multiplier =
      multipliers.empty() ? nullptr : &multipliers[round % std::ssize(multipliers)];
  for (int chunk = 0; chunk < chunks; ++chunk) {
    std::optional<View> from, to;
    if (in != nullptr) {
      if (in->round == round)
        in->finish();
      if (in->returns && chunk + 1 < chunks)
        start(*in, round, chunk + 1);
      from = buffer(*in, in->returns, round, chunk, round);
    }
    if (out != nullptr)
      to = buffer(*out, !out->returns, round, chunk, round);
    if (const Stage &own = itinerary.route.stages[stage];
        problem.mode_array != nullptr && own.last > own.first && !(way == Way::forward ? to : from))
      (way == Way::forward ? to : from) = View(*problem.mode_array);
    workplace.phases[stage].run({way, from ? End{nullptr, &*from} : End{&load, nullptr},
                                 to ? End{nullptr, &*to} : End{&store, nullptr}, passes, multiplier,
                                 state.transforms.workspace()},
                                itinerary.near_box(stage, round, chunk, rank));
    if (out != nullptr && (!out->returns || chunk + 1 == chunks))
      start(*out, round, out->returns ? 0 : chunk);
  }
}

void Pipeline::set_multiplier(const Launch &multiplier) {
  const int last = static_cast<int>(passes.size()) - 1;
  const DimOrder order = order_of(problem, itinerary.route, last);
  Index width = 0;
  for (Multiplier &own : multipliers) {
    own.evaluate(multiplier);
    width += own.usual_width(order, shape_of(problem, itinerary.route, last).lanes);
  }
  const LineShape shape = pruned_shape(last, width / std::ssize(multipliers));
  if (shape.strands != passes[last].strands())
    passes[last] = make_pass(last, shape);
}

void Pipeline::run(const Launch &load, const Launch &store) {
  const SlabKernel loader{load, all_dims, problem.input},
      storer{store, all_dims, problem.way == Way::forward ? Element::complex : problem.space,
             problem.fixed_order && problem.is_filter()};
  // Each step is one round behind the one before it.
  for (Index turn = 0; turn + 1 < itinerary.rounds + std::ssize(steps); ++turn)
    for (Index step = 0; step < std::ssize(steps); ++step)
      if (turn - step >= 0 && turn - step < itinerary.rounds)
        advance(step, turn - step, loader, storer);
}

void Pipeline::run_part(const Launch &load, const Launch &store, std::span<const Interval> outer) {
  if (!links.empty())
    throw std::logic_error("a transform that transposes cannot run in parts");
  const SlabKernel loader{load, all_dims, problem.input},
      storer{store, all_dims, problem.way == Way::forward ? Element::complex : problem.space};
  Box box = itinerary.near_box(0, 0, 0, rank);
  std::ranges::copy(outer, box.dims);
  workplace.phases[0].run({problem.way,
                           {&loader, nullptr},
                           {&storer, nullptr},
                           passes,
                           nullptr,
                           state.transforms.workspace()},
                          box);
}

} // namespace fusion::spectral
