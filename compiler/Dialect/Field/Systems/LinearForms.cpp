#include "Dialect/Field/Systems/LinearForms.h"

#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

static Dims dimsAlong(Value value, ArrayAttr axes) {
  return llvm::map_to_vector<4>(axes.getAsRange<StringAttr>(),
                                [&](StringAttr axis) { return dimAlong(dimsOf(value), axis); });
}

static void include(Dims &dims, ArrayRef<Dim> more) {
  for (Dim dim : more)
    if (!pointsAlong(dims, dim.axis))
      dims.push_back(dim);
}

LinearForms::LinearForms(SolveOp solve, ArrayRef<StateOp> unknowns, Weights &weights)
    : unknowns(unknowns), weights(weights) {
  auto varies = [&](Value value) { return forms.contains(value.getAsOpaquePointer()); };
  for (Operation &op : *solve.getBody()) {
    if (isTooLarge())
      return;
    if (auto load = dyn_cast<LoadOp>(op)) {
      for (size_t number = 0; number < unknowns.size(); ++number)
        if (StateOp(unknowns[number]).getSymName() == load.getState())
          forms[load.getResult().getAsOpaquePointer()] = {
              {{number, SmallVector<int64_t, 4>(field::dimsOf(load).size())}, {}}};
    } else if (isFormula(&op) && llvm::any_of(op.getOperands(), varies)) {
      forms[op.getResult(0).getAsOpaquePointer()] = differentiate(&op);
    }
  }
}

const Form &LinearForms::of(Value value) const {
  static const Form nothing;
  auto found = forms.find(value.getAsOpaquePointer());
  return found == forms.end() ? nothing : found->second;
}

Dims LinearForms::dimsOf(const Source &source) const {
  if (isLink(source))
    return linkOf(source).outer;
  Dims dims(field::dimsOf(StateOp(unknowns[source.number]).getType()));
  for (auto [dim, halves] : llvm::zip(dims, source.halves))
    dim.points = shifted(dim.points, halves);
  return dims;
}

void LinearForms::add(Form &form, const Source &source, Weight weight) {
  if (weight.scale == 0)
    return;
  auto [entry, isNew] = form.try_emplace(source, weight);
  if (!isNew)
    entry->second = weights.add(entry->second, weight);
  if (entry->second.scale == 0)
    form.erase(entry);
  longestForm = std::max(longestForm, form.size());
}

Source LinearForms::intern(Link link) {
  link.inner = link.along;
  for (const auto &[source, weight] : link.form) {
    include(link.inner, dimsOf(source));
    if (weight.factor)
      include(link.inner, field::dimsOf(weight.factor));
  }
  if (link.kind == LinkKind::filter)
    include(link.inner, without(field::dimsOf(link.inputs[0]), link.modes));
  link.outer = link.inner;
  if (link.kind != LinkKind::filter) {
    link.outer.erase(link.outer.begin(), link.outer.begin() + link.along.size());
    for (Value index : link.inputs)
      include(link.outer, field::dimsOf(index));
  }
  linkTerms += 1 + link.form.size();
  links.push_back(std::move(link));
  return {unknowns.size() + links.size() - 1, {}};
}

void LinearForms::addLink(Form &form, Link link) {
  if (!link.form.empty())
    add(form, intern(std::move(link)), {});
}

Form LinearForms::differentiate(Operation *op) {
  return llvm::TypeSwitch<Operation *, Form>(op)
      .Case<BoundaryOp, BroadcastOp>([&](auto same) { return of(same.getInput()); })
      .Case([&](MapOp map) { return differentiate(map); })
      .Case(
          [&](ShiftOp op) { return shift(of(op.getInput()), op.getAxisAttr(), op.getDistance()); })
      .Case([&](LinkedShiftOp op) { return twist(of(op.getInput()), op); })
      .Case([&](ReduceOp reduce) { return sum(reduce); })
      .Case([&](PickOp op) { return pick(op); })
      .Case([&](FilterOp filter) {
        Form form;
        addLink(form, {LinkKind::filter, elementOf(filter), dimsAlong(filter, filter.getAxes()),
                       filter.getModes(), SmallVector<Value>{filter.getMultiplier()},
                       of(filter.getInput())});
        return form;
      })
      .Default([](Operation *other) -> Form {
        llvm::report_fatal_error("cannot linearize " + other->getName().getStringRef());
      });
}

Form LinearForms::differentiate(MapOp map) {
  Value left = map.getInputs().front(), right = map.getInputs().back();
  Form form;
  auto addTimes = [&](Value value, function_ref<Weight()> factor) {
    for (const auto &[source, weight] : of(value))
      add(form, source, weights.multiply(weight, factor()));
  };
  switch (map.getKind()) {
  case MapKind::convert:
    return of(left);
  case MapKind::select:
    return select(left, of(map.getInputs()[1]), of(right));
  case MapKind::add:
  case MapKind::sub:
    form = of(left);
    [[fallthrough]];
  case MapKind::neg:
    addTimes(right, [&] { return Weight{map.getKind() == MapKind::add ? 1.0 : -1.0, {}}; });
    return form;
  case MapKind::mul:
    addTimes(left, [&] { return weights.of(right); });
    addTimes(right, [&] { return weights.of(left); });
    return form;
  case MapKind::div:
    addTimes(left, [&] { return weights.divide({}, weights.of(right)); });
    return form;
  default:
    llvm::report_fatal_error("cannot linearize '" + stringifyMapKind(map.getKind()) + "'");
  }
}

Form LinearForms::select(Value condition, const Form &ifTrue, const Form &ifFalse) {
  Form form;
  const Weight absent{0, {}};
  for (const auto &[source, weight] : ifTrue)
    add(form, source,
        weights.select(condition, weight, ifFalse.contains(source) ? ifFalse.at(source) : absent));
  for (const auto &[source, weight] : ifFalse)
    if (!ifTrue.contains(source))
      add(form, source, weights.select(condition, absent, weight));
  return form;
}

Form LinearForms::shift(const Form &form, StringAttr axis, int64_t halves) {
  Form result;
  for (const auto &[source, weight] : form) {
    Source moved = source;
    for (auto [position, dim] : llvm::enumerate(dimsOf(source))) {
      if (dim.axis == axis && isLink(source))
        moved = shiftLink(source, axis, halves);
      else if (dim.axis == axis)
        moved.halves[position] += halves;
    }
    add(result, moved, weights.shift(weight, axis, halves));
  }
  return result;
}

Source LinearForms::shiftLink(const Source &source, StringAttr axis, int64_t halves) {
  Move move = moves.contains(source.number) ? moves.at(source.number) : Move(source.number, {});
  const int64_t total = move.second[axis.getAsOpaquePointer()] += halves;
  if (total == 0)
    move.second.erase(axis.getAsOpaquePointer());
  if (move.second.empty())
    return {move.first, {}};
  if (movedLinks.contains(move))
    return movedLinks.at(move);
  Link link = linkOf(source);
  for (Value &input : link.inputs)
    input = weights.shift(input, axis, halves);
  if (link.inputs != linkOf(source).inputs)
    link.steps = 0;
  // An axis that a pick has replaced is there again only through its indices.
  if (link.kind == LinkKind::filter || !pointsAlong(link.along, axis)) {
    link.form = shift(link.form, axis, halves);
    link.along = shiftedDims(link.along, axis, halves);
  }
  Source moved = intern(std::move(link));
  moves[moved.number] = move;
  return movedLinks[move] = moved;
}

Form LinearForms::twist(const Form &form, LinkedShiftOp op) {
  Form result;
  for (const auto &[source, weight] : form) {
    const Weight moved = weights.shift(weight, op);
    if (pointsAlong(dimsOf(source), op.getPartnerAttr()))
      add(result, twist(source, op), moved);
    else
      add(result, shift({{source, {}}}, op.getAxisAttr(), 2 * op.getSteps()).begin()->first, moved);
  }
  return result;
}

/// Shifts compose, and go inside sums, so that the runtime meets them next to the unknowns.
Source LinearForms::twist(const Source &source, LinkedShiftOp op) {
  const StringAttr axis = op.getAxisAttr(), partner = op.getPartnerAttr();
  const Dims dims = dimsOf(source);
  const bool isSteady = pointsAlong(dims, axis) && !pointsAlong(field::dimsOf(op.getTwist()), axis);
  Source base = source;
  int64_t steps = op.getSteps();
  if (isLink(source) && linkOf(source).steps != 0 && linkOf(source).along[0].axis == axis) {
    base = linkOf(source).form.begin()->first;
    steps += linkOf(source).steps;
  }
  if (steps == 0)
    return base;
  const auto key = std::tuple(base, axis.getAsOpaquePointer(), steps);
  if (twistedLinks.contains(key))
    return twistedLinks.at(key);

  const auto isCrossed = [&](Dim dim) {
    return dim.axis == axis || pointsAlong(field::dimsOf(op.getTwist()), dim.axis);
  };
  if (isLink(source) && linkOf(source).kind == LinkKind::sum &&
      llvm::none_of(linkOf(source).along, isCrossed)) {
    Link link = linkOf(source);
    link.form = twist(link.form, op);
    return twistedLinks[key] = intern(std::move(link));
  }
  Link link{LinkKind::pick,
            elementOf(op),
            {dimAlong(field::dimsOf(op), axis), dimAlong(dims, partner)},
            {},
            weights.indicesFor(op, steps),
            {{base, {}}},
            isSteady ? steps : 0};
  if (!isSteady)
    link.inputs.pop_back();
  return twistedLinks[key] = intern(std::move(link));
}

Form LinearForms::sum(ReduceOp reduce) {
  const Dims summed = dimsAlong(reduce.getInput(), reduce.getAxes());
  Form form;
  std::map<SmallVector<bool>, Link> byAxes;
  for (auto [source, weight] : of(reduce.getInput())) {
    SmallVector<bool> has;
    Dims along;
    for (Dim dim : summed) {
      if (has.emplace_back(pointsAlong(dimsOf(source), dim.axis).has_value()))
        along.push_back(dim);
      else
        weight = weights.sum(weight, dim);
    }
    Link link{LinkKind::sum, elementOf(reduce), along, {}, {}, {}};
    add(along.empty() ? form : byAxes.try_emplace(has, link).first->second.form, source, weight);
  }
  for (auto &[has, link] : byAxes)
    addLink(form, std::move(link));
  return form;
}

Form LinearForms::pick(PickOp pick) {
  Form form;
  Link link{
      LinkKind::pick, elementOf(pick), dimsAlong(pick.getInput(), pick.getAxes()), {}, {}, {}};
  for (Value index : pick.getIndices()) {
    auto broadcast = index.getDefiningOp<BroadcastOp>();
    link.inputs.push_back(broadcast ? broadcast.getInput() : index);
  }
  for (const auto &[source, weight] : of(pick.getInput())) {
    Dims dims = dimsOf(source);
    if (without(dims, pick.getAxes()).size() == dims.size())
      add(form, source, weights.pick(weight, pick.getAxes(), link.inputs));
    else
      add(link.form, source, weight);
  }
  addLink(form, std::move(link));
  return form;
}

} // namespace fusion::field
