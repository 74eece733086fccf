#include "solve/chains/cargo.h"

#include "comm/box_tree.h"
#include "run/run.h"
#include "solve/chains/weights.h"

namespace fusion::solve::chains {
namespace {

Index bytes_in(Array array) {
  array.window = array.owned;
  choose_strides(array);
  return span_of(array) * bytes_of(array.element);
}

void clear(const Array &array) {
  Number zero;
  copy(Element::complex, array.rank, array.owned, View(array),
       View(reinterpret_cast<std::byte *>(&zero), Element::complex, 0, {}));
}

} // namespace

std::byte *Rack::cell(const Form &form, Index number, Index own) const {
  Index offset = 0;
  if (!is_moved)
    form.cells.locate(*array, number, 1, &offset);
  else if (form.cells.rank > 0)
    offset = own * lines::stride_along(*array, form.cells.axes[0]);
  return array->data<std::byte>() + offset;
}

Array Cargo::rack_of(const Schedule &schedule, int unknown, int rank) {
  const Form &form = schedule.chains.form;
  Array array = form.model_of(schedule.domain, unknown, rank);
  const Batch velocity = schedule.velocity_of(rank);
  const Interval places = schedule.chains_of(schedule.seat_of[rank]);
  Index cells = 0;
  for (Index place = places.begin; place < places.end; ++place)
    cells += schedule.chain(place).figure->cells;
  for (int dim = 0; dim < array.rank; ++dim) {
    const int axis = array.dims[dim].axis, own = velocity.dim_along(axis);
    if (own >= 0)
      array.owned[dim] = velocity.box[own];
    else if (axis == form.line_axis)
      array.owned[dim] = {0, cells > 0 ? form.line_points : 0};
    else
      array.owned[dim] = {0, axis == form.cells.axes[0] ? cells : 1};
  }
  return array;
}

Index Cargo::forecast_bytes(const Schedule &schedule, int unknown, int rank) {
  return bytes_in(schedule.chains.form.model_of(schedule.domain, unknown, rank)) +
         (schedule.moves ? bytes_in(rack_of(schedule, unknown, rank)) : 0);
}

Cargo::Cargo(const Schedule &schedule, int unknown)
    : schedule(schedule), system(schedule.chains.form.system), number(unknown),
      stage(schedule.chains.form.model_of(schedule.domain, unknown, system.ranks().rank())),
      rack(rack_of(schedule, unknown, system.ranks().rank())), stage_buffer(system.run.memory),
      rack_buffer(system.run.memory) {
  const Unknown &own = system.unknowns[unknown];
  is_staged = own.mask != no_input || own.element != Element::complex ||
              volume(own.rank(), system.inside_walls(own)) <
                  volume(own.rank(), schedule.domain.whole(stage));
  stage_buffer.house(stage, Box(stage.owned));
  if (!schedule.moves)
    return;
  rack_buffer.house(rack, Box(rack.owned));
  const Circle circle = schedule.circle_of(unknown, system.ranks().rank());
  out = make_way(circle, true);
  back = make_way(circle, false);
}

Cargo::Way Cargo::make_way(const Circle &circle, bool outwards) const {
  const Batch &cells = schedule.chains.form.cells;
  const auto own = static_cast<int>(std::ranges::find(circle.ranks, system.ranks().rank()) -
                                    circle.ranks.begin());
  RedistributionPlan plan =
      plan_redistribution(stage.rank, Element::complex, outwards ? circle.homes : circle.jobs,
                          outwards ? circle.jobs : circle.homes, own);
  for (std::vector<Trade> *trades : {&plan.sends, &plan.receives})
    for (Trade &trade : *trades)
      trade.rank = circle.ranks[trade.rank];

  const auto cell_of = [&](const Box &box) {
    Index cell = 0;
    for (int dim = 0; dim < cells.rank; ++dim)
      cell = cell * cells.box[dim].size() + box[dim_along(stage, cells.axes[dim])].begin;
    return cell;
  };
  std::map<Index, Index> places;
  for (const Box &box : circle.jobs[own])
    places.emplace(cell_of(box), places.size());
  for (Trade &trade : outwards ? plan.receives : plan.sends)
    for (Box &box : trade.boxes) {
      const Index place = places.at(cell_of(box));
      for (int dim = 0; dim < cells.rank; ++dim)
        box[dim_along(stage, cells.axes[dim])] =
            dim == 0 ? Interval{place, place + 1} : Interval{0, 1};
    }
  return {make_unreported_exchange(system.run.lanes, system.ranks(), plan),
          traffic_in(plan, plan.sends, system.ranks())};
}

void Cargo::run(const Way &way, const Array &target, const Array &source) const {
  way.exchange->start(View(target), View(source));
  way.exchange->finish();
  system.ranks().count(way.sent);
}

Rack Cargo::ship(const Array &source) {
  if (!schedule.moves)
    return {&source, false};
  run(out, rack, source);
  return {&rack, true};
}

void Cargo::set_up(const Operator &op) {
  if (system.unknowns[number].mask == no_input)
    return;
  const Array &given = *op.inputs[system.unknowns[number].mask];
  if (!mask)
    mask.emplace(given, given.owned);
  copy(Element::boolean, given.rank, given.owned, View(mask->array), View(given));
}

Rack Cargo::fetch(const Operator &op, const Diagonal &diagonal) {
  weigh(op, schedule.chains.form, diagonal, stage);
  return ship(stage);
}

void Cargo::copy_solved(const Array &target, const Array &source) const {
  bool always = true;
  const View to(target), from(source),
      flags = mask ? View(mask->array, stage)
                   : View(reinterpret_cast<std::byte *>(&always), Element::boolean, 0, {});
  const Box box = intersect(stage.rank, system.inside_walls(system.unknowns[number]), stage.owned);
  with_type(system.unknowns[number].element == Element::complex ? Element::complex : Element::real,
            [&]<class T>(T) {
              // A real is the first part of a complex.
              for_each_row<3>(stage.rank, box, {&to, &from, &flags}, Order::any,
                              [](Index length, std::array<Row, 3> rows) {
                                for (Index i = 0; i < length; ++i)
                                  if (rows[2].at<bool>(i))
                                    rows[0].at<T>(i) = rows[1].at<T>(i);
                              });
            });
}

Rack Cargo::fetch(const Array &right_side) {
  if (!is_staged)
    return ship(right_side);
  clear(stage);
  copy_solved(stage, right_side);
  return ship(stage);
}

Rack Cargo::outbox(const Array &unknown) const {
  return schedule.moves ? Rack{&rack, true} : Rack{is_staged ? &stage : &unknown, false};
}

void Cargo::deliver(const Array &unknown) {
  if (schedule.moves)
    run(back, is_staged ? stage : unknown, rack);
  if (is_staged)
    copy_solved(unknown, stage);
}

} // namespace fusion::solve::chains
