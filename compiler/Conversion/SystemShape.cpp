#include "Conversion/SystemShape.h"

#include "Conversion/RuntimeSetUp.h"

namespace fusion {

using namespace dist;
using rt::Argument;
using rt::Arguments;

namespace {

template <class Range, class Describe>
Argument listOf(const Range &items, const Describe &describe) {
  Arguments list;
  for (auto item : items)
    list.emplace_back(describe(item));
  return Argument::braces(list);
}

Argument methodWord(StringRef method) { return Argument::word("Method::" + method); }

class Writer {
public:
  Writer(InvertOp invert, const Axes &axes)
      : invert(invert), axes(axes), system(SymbolTable::lookupNearestSymbolFrom<field::SystemOp>(
                                        invert, invert.getSystemAttr())) {}

  Argument shape() {
    Arguments unknowns;
    for (auto [rows, buffer] :
         llvm::zip(system.getUnknowns().getAsRange<field::RowsAttr>(), invert.getUnknowns()))
      unknowns.push_back(describe(rows, bufferOf(buffer)));
    return Argument::braces(
        {Argument::braces(unknowns),
         listOf(system.getLinks().getAsRange<field::LinkAttr>(),
                [&](field::LinkAttr link) { return describe(link); }),
         listOf(system.getAxes().getAsRange<field::SystemAxisAttr>(),
                [&](field::SystemAxisAttr axis) { return describe(axis); }),
         listOf(system.getMethods().getAsValueRange<StringAttr>(), methodWord),
         system.getAutomatic(),
         listOf(system.getMisfits(),
                [](NamedAttribute misfit) {
                  return Argument::braces(
                      {methodWord(misfit.getName()), cast<StringAttr>(misfit.getValue())});
                }),
         listOf(system.getKept().value_or(ArrayRef<int64_t>()), std::identity())});
  }

private:
  Argument describe(field::RowsAttr rows, BufferOp buffer) {
    ArrayRef<Dim> dims = storedDims(buffer);
    return Argument::braces({rows.getState().getValue(),
                             elementWord(widened(buffer.getType().getElement())),
                             axes.layout(dims, invert), describe(dims, buffer.getRules()),
                             rows.getMask(), describe(rows.getTerms(), dims)});
  }

  Argument describe(field::LinkAttr link) {
    ArrayRef<Dim> dims = field::dimsOf(link.getInner());
    auto numbers = [&](ArrayAttr names) {
      return listOf(names.getAsRange<StringAttr>(), [&](StringAttr a) { return axes.number(a); });
    };
    return Argument::braces(
        {Argument::word("LinkKind::" + stringifyLinkKind(link.getKind())),
         elementWord(field::elementOf(link.getInner())),
         describe(dims, Builder(invert).getArrayAttr({})), numbers(link.getAxes()),
         listOf(link.getInputs().asArrayRef(), std::identity()), numbers(link.getModes()),
         describe(link.getTerms(), dims), link.getSteps()});
  }

  Argument describe(field::SystemAxisAttr axis) {
    return Argument::braces({axes.number(axis.getAxis()),
                             Argument::word("Coupling::" + stringifyCoupling(axis.getCoupling())),
                             axis.getCirculant()});
  }

  Argument describe(ArrayRef<Dim> dims, ArrayAttr rules) {
    return listOf(dims, [&](Dim dim) {
      auto [low, high] = ruleWords(ruleAlong(rules, dim.axis));
      return Argument::braces(
          {axes.number(dim.axis), pointsWord(dim.points == Points::Half), low, high});
    });
  }

  /// `context` has the axes of the rows or the link to which the terms belong.
  Argument describe(ArrayAttr terms, ArrayRef<Dim> context) {
    return listOf(terms.getAsRange<field::TermAttr>(), [&](field::TermAttr term) {
      return Argument::braces(
          {term.getName(), term.getSource(), offsetsOf(term, context), term.getCoefficient()});
    });
  }

  /// From half steps along the sorted axes to slots along the stored ones.
  Argument offsetsOf(field::TermAttr term, ArrayRef<Dim> context) {
    if (term.getHalves().empty())
      return Argument::braces(Arguments());
    ArrayRef<Dim> stored = storedDims(invert.getUnknowns()[term.getSource()]);
    ArrayRef<Dim> sorted = field::dimsOf(field::valueType(Builder(invert).getF64Type(), stored));
    return listOf(stored, [&](Dim dim) {
      int64_t halves = term.getHalves()[positionOf(sorted, dim.axis)];
      return (halves + axes.phase(context[positionOf(context, dim.axis)]) - axes.phase(dim)) / 2;
    });
  }

  InvertOp invert;
  const Axes &axes;
  field::SystemOp system;
};

} // namespace

Argument systemShapeOf(InvertOp invert, const Axes &axes) { return Writer(invert, axes).shape(); }

Argument methodArgumentsOf(SetOperatorOp setUp) {
  auto given = [&](StringRef label, StringRef otherwise) -> Argument {
    for (auto [name, value] :
         llvm::zip(setUp.getLabels().getAsValueRange<StringAttr>(), setUp.getSettings()))
      if (name == label)
        return value;
    return Argument::word(otherwise);
  };
  constexpr StringLiteral unset = "MethodArguments::unset";
  return Argument::braces({given("rtol", unset), given("max_iterations", unset),
                           given("eps", unset), given("krylov", "nullptr"),
                           given("options", "nullptr")});
}

} // namespace fusion
