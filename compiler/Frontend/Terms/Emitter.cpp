#include "Frontend/Terms/Emitter.h"

#include "Dialect/Field/UserName.h"

namespace fusion::frontend {

using namespace field;
using Kind = Node::Kind;

Location locationOf(MLIRContext *context, Place place) {
  return FileLineColLoc::get(context, place.file->name, place.line, place.column);
}

Place placeOf(Location location, const std::deque<SourceFile> &files) {
  auto loc = cast<FileLineColLoc>(location);
  auto file = std::ranges::find(files, loc.getFilename().str(), &SourceFile::name);
  return {&*file, loc.getLine(), loc.getColumn()};
}

Value Emitter::operator()(Term term) {
  if (!term)
    return {};
  if (term->kind == Kind::Frozen)
    return term->value;
  if (Value known = values.lookup(term))
    return known;
  graph.reporter.spend(term->place);
  SmallVector<Value> inputs;
  for (Term operand : term->operands)
    inputs.push_back((*this)(operand));
  Value value = create(term, inputs);
  if (term->name)
    value.getDefiningOp()->setAttr(field::userNameAttrName, term->name);
  return values[term] = value;
}

Value Emitter::createConstant(Term term, Location loc, Type type) {
  if (term->sort == Sort::Text)
    return TextOp::create(builder, loc, type, cast<StringAttr>(term->attribute));
  if (term->sort == Sort::Complex)
    return complex::ConstantOp::create(builder, loc, type, cast<ArrayAttr>(term->attribute));
  return arith::ConstantOp::create(builder, loc, cast<TypedAttr>(term->attribute));
}

Value Emitter::create(Term term, ValueRange inputs) {
  MLIRContext *context = graph.context;
  Location loc = locationOf(context, term->place);
  Type type = valueType(typeFor(context, term->sort), term->dims);
  std::int64_t detail = term->detail;
  ArrayAttr axes = namesOf(context, term->axes);
  auto axis = [&] { return term->axes.front()->name; };
  auto inputIfAny = [&](std::size_t at) { return at < inputs.size() ? inputs[at] : Value(); };
  auto partners = [&] {
    return namesOf(context,
                   llvm::map_to_vector(term->axes, [](const Axis *one) { return one->partner; }));
  };

  switch (term->kind) {
  case Kind::Constant:
    return createConstant(term, loc, type);
  case Kind::SameText:
    return SameTextOp::create(builder, loc, type, inputs[0], inputs[1]);
  case Kind::List:
    return ListOp::create(builder, loc, type, inputs);
  case Kind::ListCount:
    return ListCountOp::create(builder, loc, type, inputs[0]);
  case Kind::ListItem:
    return ListItemOp::create(builder, loc, type, inputs[0], inputs[1]);
  case Kind::Property:
    return PropertyOp::create(builder, loc, type, Property(detail), axis().getValue());
  case Kind::Profile:
    return ProfileOp::create(builder, loc, type, Profile(detail));
  case Kind::Interior:
    return InteriorOp::create(builder, loc, type, inputs[0], inputs[0]);
  case Kind::Map:
    return MapOp::create(builder, loc, type, MapKind(detail), inputs);
  case Kind::Broadcast:
    return BroadcastOp::create(builder, loc, type, inputs[0]);
  case Kind::Load:
    return LoadOp::create(builder, loc, type, term->state->name.getValue());
  case Kind::Frozen:
    return term->value;
  case Kind::Boundary:
    return BoundaryOp::create(builder, loc, type, term->state->name.getValue(), inputs[0],
                              inputs.drop_front());
  case Kind::Shift:
    return ShiftOp::create(builder, loc, type, inputs[0], axis(),
                           builder.getI64IntegerAttr(detail));
  case Kind::LinkedShift:
    return LinkedShiftOp::create(builder, loc, type, inputs[0], axis(),
                                 builder.getI64IntegerAttr(detail),
                                 term->axes.front()->partner->name, inputs[1]);
  case Kind::AtWall:
  case Kind::Pick: {
    auto pick = PickOp::create(builder, loc, type, inputs[0], axes, inputs.drop_front());
    if (term->kind == Kind::AtWall)
      pick->setAttr("fusion.in_range", builder.getUnitAttr());
    return pick;
  }
  case Kind::Reduce:
    return ReduceOp::create(builder, loc, type, Combiner(detail), inputs[0], axes);
  case Kind::Cumsum:
    return CumsumOp::create(builder, loc, type, inputs[0], axis());
  case Kind::Read:
    return ReadOp::create(builder, loc, type, inputs[0], inputs[1], axes, inputIfAny(2));
  case Kind::ReadAt: {
    auto scales = cast<ArrayAttr>(term->attribute);
    return ReadAtOp::create(builder, loc, type, inputs[0], inputs[1], scales,
                            inputs.slice(2, scales.size()), inputIfAny(2 + scales.size()));
  }
  case Kind::Fft:
    return FftOp::create(builder, loc, type, inputs[0], partners(), axes);
  case Kind::Ifft:
    return IfftOp::create(builder, loc, type, inputs[0], axes, partners());
  case Kind::Filter:
    return FilterOp::create(builder, loc, type, inputs[0], partners(), inputs[1], axes);
  case Kind::Interp:
    return InterpOp::create(builder, loc, type, Interpolant(detail), inputs.back(), inputs[0], axes,
                            inputs.drop_front().drop_back());
  }
  llvm_unreachable("unknown kind of term");
}

} // namespace fusion::frontend
