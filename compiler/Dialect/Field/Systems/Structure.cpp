#include "Dialect/Field/Systems/Structure.h"

#include "Dialect/Field/Systems/Symmetry.h"

namespace fusion::field {
namespace {

std::string quoted(StringRef name) { return "'" + name.str() + "'"; }

std::string nameOf(TermAttr term) { return quoted(term.getName()); }

std::string listOf(ArrayRef<StringAttr> axes) {
  auto names = llvm::map_to_vector(axes, [](StringAttr axis) { return axis.getValue(); });
  return "(" + llvm::join(names, ", ") + ")";
}

bool isShifted(SystemAxisAttr axis) { return axis.getCoupling() == Coupling::shifts; }
bool isCirculant(SystemAxisAttr axis) { return axis.getCirculant(); }
bool isBand(SystemAxisAttr axis) { return isShifted(axis) && !isCirculant(axis); }
bool isCoupled(SystemAxisAttr axis) { return axis.getCoupling() != Coupling::none; }
bool isFilter(LinkAttr link) { return link.getKind() == LinkKind::filter; }

} // namespace

Structure::Structure(const Operator &op, const SymbolTable &symbols)
    : op(op), symbols(symbols), terms(op.terms()) {
  SetVector<StringAttr> names;
  for (StateOp state : op.states)
    names.insert_range(state.getOrder().getAsRange<StringAttr>());
  for (StringAttr axis : names) {
    Coupling coupling = couplingAlong(axis);
    axes.push_back(
        SystemAxisAttr::get(axis.getContext(), axis, coupling,
                            coupling != Coupling::none && obstacleToTransform(axis).empty()));
  }
}

SmallVector<StringAttr> Structure::axesWith(function_ref<bool(SystemAxisAttr)> property) const {
  return llvm::map_to_vector(llvm::make_filter_range(axes, property),
                             [](SystemAxisAttr axis) { return axis.getAxis(); });
}

TermAttr Structure::termShiftedAlong(StringAttr axis) const {
  for (TermAttr term : terms)
    for (auto [dim, halves] : llvm::zip(op.dimsRead(term), term.getHalves().asArrayRef()))
      if (dim.axis == axis && halves != 0)
        return term;
  return {};
}

TermAttr Structure::termWithLink(function_ref<bool(LinkAttr)> test) const {
  for (TermAttr term : terms)
    if (LinkAttr link = op.linkOf(term); link && test(link))
      return term;
  return {};
}

bool Structure::varies(int64_t input, StringAttr axis) const {
  return input != noInput && pointsAlong(dimsOf(op.inputs[input]), axis);
}

Coupling Structure::couplingAlong(StringAttr axis) const {
  std::set<std::optional<Points>> locations;
  for (StateOp state : op.states)
    locations.insert(pointsAlong(dimsOf(state.getType()), axis));
  if (locations.contains(std::nullopt) ||
      termWithLink([&](LinkAttr link) { return llvm::is_contained(link.getAxes(), axis); }))
    return Coupling::dense;
  return locations.size() > 1 || termShiftedAlong(axis) ? Coupling::shifts : Coupling::none;
}

std::string Structure::obstacleToTransform(StringAttr axis) const {
  const std::string along = " along " + quoted(axis);
  if (symbols.lookup<AxisOp>(axis).getKind() != AxisKind::periodic)
    return quoted(axis) + " is not periodic";
  for (auto [state, rows] : llvm::zip(op.states, op.rows)) {
    std::string name = quoted(rows.getState().getValue());
    if (!pointsAlong(dimsOf(StateOp(state).getType()), axis))
      return "the unknown " + name + " lacks " + quoted(axis);
    if (varies(rows.getMask(), axis))
      return "the condition on " + name + " varies" + along;
  }
  for (TermAttr term : terms) {
    if (varies(term.getCoefficient(), axis))
      return "the coefficient of " + nameOf(term) + " varies" + along;
    LinkAttr link = op.linkOf(term);
    if (link && link.getKind() == LinkKind::pick && llvm::is_contained(link.getAxes(), axis))
      return nameOf(term) + " picks" + along;
    if (link && llvm::any_of(link.getInputs().asArrayRef(),
                             [&](int64_t input) { return varies(input, axis); }))
      return (isFilter(link) ? "the multiplier of " : "an index of ") + nameOf(term) + " varies" +
             along;
  }
  return {};
}

std::string Structure::describeCoupling(StringAttr axis) const {
  TermAttr term = termShiftedAlong(axis);
  return (term ? nameOf(term) + " couples along " : "the unknowns are staggered along ") +
         quoted(axis);
}

std::string Structure::misfitOfSpectral() const {
  for (TermAttr term : terms)
    if (LinkAttr link = op.linkOf(term); link && isFilter(link))
      for (auto axis : link.getAxes().getAsRange<StringAttr>())
        if (std::string obstacle = obstacleToTransform(axis); !obstacle.empty())
          return nameOf(term) + " filters along " + quoted(axis) + ", but " + obstacle;
  SmallVector<StringAttr> bands = axesWith(isBand);
  if (bands.size() < 2)
    return {};
  return describeCoupling(bands[0]) + " and " + describeCoupling(bands[1]) +
         ", and neither can be transformed: " + obstacleToTransform(bands[0]) + ", and " +
         obstacleToTransform(bands[1]);
}

/// Whether the blocks are small enough is known only at run time.
std::string Structure::misfitOfBanded() const {
  TermAttr term = termWithLink(isFilter);
  return term ? nameOf(term) + " is a filter, which couples every point of a line" : "";
}

std::string Structure::misfitOfMultigrid() const {
  if (op.rows.size() > 1)
    return quoted(op.rows[1].getState().getValue()) + " is a second unknown";
  for (TermAttr term : terms)
    if (op.linkOf(term))
      return nameOf(term) + " is not a term of a stencil";
  SmallVector<StringAttr> coupled = axesWith(isShifted);
  if (coupled.empty())
    return quoted(op.rows[0].getState().getValue()) + " is read only at the point itself";
  if (coupled.size() == 1)
    return describeCoupling(coupled[0]) + ", and nothing along a second axis";
  return coupled.size() > 3 ? describeCoupling(coupled[3]) + ", which is a fourth axis" : "";
}

std::string Structure::describeComplexTerm() const {
  for (TermAttr term : terms)
    if (!elementOf(op.inputs[term.getCoefficient()]).isF64())
      return "the coefficient of " + nameOf(term) + " is complex";
  return {};
}

std::string Structure::misfitOfSubdomains() const {
  if (std::string reason = misfitOfMultigrid(); !reason.empty())
    return reason;
  for (TermAttr term : terms)
    if (llvm::any_of(term.getHalves().asArrayRef(), [](int64_t n) { return std::abs(n) > 2; }))
      return nameOf(term) + " reaches past the nearest neighbours";
  return describeComplexTerm();
}

std::string Structure::misfit(Method method) const {
  switch (method) {
  case Method::spectral:
    return misfitOfSpectral();
  case Method::banded:
    return misfitOfBanded();
  case Method::multigrid:
    return misfitOfMultigrid();
  case Method::bddc:
  case Method::fetidp:
    return misfitOfSubdomains();
  default:
    return {};
  }
}

bool Structure::isTwisted() const {
  return llvm::any_of(op.links, [](LinkAttr link) { return link.getSteps() != 0; });
}

Structure::Choice Structure::choose() const {
  using enum Method;
  if (isTwisted() && misfit(banded).empty()) {
    auto rankOf = [](StateOp state) { return state.getOrder().size(); };
    if (llvm::all_equal(llvm::map_range(op.states, rankOf)))
      return {{banded, direct}, "shifts couple the points of each chain"};
    return {{response, direct}, "the unknowns with the most axes can be eliminated along chains"};
  }
  const SmallVector<StringAttr> transformed = axesWith(isCirculant), lines = axesWith(isShifted);
  // Along a single axis, a periodic band solve is cheaper than two transforms.
  const bool oneLine = lines.size() == 1 && axesWith(isCoupled).size() == 1;
  if (!transformed.empty() && !oneLine && misfit(spectral).empty()) {
    SmallVector<StringAttr> bands = axesWith(isBand);
    return {{spectral, direct},
            "transforms along " + listOf(transformed) + " separate the modes" +
                (bands.empty() ? "" : ", and leave a band along " + quoted(bands[0]))};
  }
  if (lines.size() <= 1 && misfit(banded).empty())
    return {{banded, direct},
            lines.empty() ? "no axis is coupled by shifts, which leaves dense blocks"
                          : "shifts couple only along " + quoted(lines[0])};
  if (!misfit(multigrid).empty())
    return {{direct},
            "'multigrid' does not fit (" + misfit(multigrid) + "), nor does 'spectral' (" +
                misfit(spectral) + ")"};
  if (std::string term = describeComplexTerm(); !term.empty())
    return {{direct}, term + ", as in a wave equation, on which 'multigrid' may not converge"};
  return {{multigrid, direct}, "one unknown is coupled to its neighbours along " + listOf(lines)};
}

std::string Structure::describe() const {
  std::string text =
      "the operator has " + std::to_string(terms.size()) + (terms.size() == 1 ? " term" : " terms");
  if (op.links.empty())
    text += hasSymmetricStencil(op) ? ", in a symmetric stencil" : ", and is not symmetric";
  auto mention = [&](StringRef what, function_ref<bool(SystemAxisAttr)> property) {
    if (SmallVector<StringAttr> found = axesWith(property); !found.empty())
      text += "; " + what.str() + " along " + listOf(found);
  };
  mention("banded", isShifted);
  mention("dense", [](SystemAxisAttr axis) { return axis.getCoupling() == Coupling::dense; });
  mention("separate systems", [](SystemAxisAttr axis) { return !isCoupled(axis); });
  mention("constant", [&](SystemAxisAttr axis) {
    return llvm::none_of(llvm::seq<int64_t>(op.inputs.size()),
                         [&](int64_t input) { return varies(input, axis.getAxis()); });
  });
  return text;
}

} // namespace fusion::field
