#include "Dialect/Field/Systems/Operator.h"

namespace fusion::field {
namespace {

/// `x+1`, `y-1/2`
std::string spellOffset(StringAttr axis, int64_t halves) {
  int64_t size = std::abs(halves);
  return axis.str() + (halves < 0 ? "-" : "+") +
         (size % 2 ? std::to_string(size) + "/2" : std::to_string(size / 2));
}

class Describer {
public:
  Describer(ArrayRef<StateOp> unknowns, const LinearForms &forms, Weights &weights)
      : forms(forms), weights(weights), builder(StateOp(unknowns.front()).getContext()) {
    result.states.assign(unknowns);
  }

  int64_t input(Value value) {
    auto [entry, isNew] = inputNumbers.try_emplace(value, result.inputs.size());
    result.inputs.insert(value);
    return entry->second;
  }

  ArrayAttr termsOf(const Form &form) {
    SmallVector<Attribute> terms;
    for (const auto &[source, weight] : form) {
      int64_t number = forms.isLink(source) ? linkNumber(source) : int64_t(source.number);
      terms.push_back(TermAttr::get(builder.getContext(), builder.getStringAttr(nameOf(source)),
                                    number, builder.getDenseI64ArrayAttr(source.halves),
                                    input(weights.valueOf(weight))));
    }
    return builder.getArrayAttr(terms);
  }

  Operator result;

private:
  int64_t linkNumber(const Source &source) {
    if (auto found = linkNumbers.find(source.number); found != linkNumbers.end())
      return found->second;
    const Link &link = forms.linkOf(source);
    auto axes = llvm::map_to_vector(link.along, [](Dim dim) -> Attribute { return dim.axis; });
    auto inputs = llvm::map_to_vector(link.inputs, [&](Value value) { return input(value); });
    ArrayAttr terms = termsOf(link.form);
    result.links.push_back(LinkAttr::get(
        builder.getContext(), link.kind, valueType(link.element, link.inner),
        builder.getArrayAttr(axes), link.modes ? link.modes : builder.getArrayAttr({}),
        builder.getDenseI64ArrayAttr(inputs), terms, link.steps));
    return linkNumbers[source.number] = int64_t(result.states.size() + result.links.size() - 1);
  }

  /// As the spec might have written it. A link is named after its first term.
  std::string nameOf(const Source &source) const {
    if (!forms.isLink(source))
      return nameOfUnknown(source);
    const Link &link = forms.linkOf(source);
    std::string operand = nameOf(link.form.begin()->first) + (link.form.size() > 1 ? " ..." : "");
    auto axes = llvm::map_to_vector(link.along, [](Dim dim) { return dim.axis.getValue(); });
    if (link.kind == LinkKind::sum)
      return "sum(" + operand + ", " + llvm::join(axes, ", ") + ")";
    if (link.steps != 0)
      return operand + "[" + spellOffset(link.along[0].axis, 2 * link.steps) + "]";
    if (link.kind == LinkKind::pick)
      return (link.form.size() > 1 ? "(" + operand + ")" : operand) + "[" +
             llvm::join(axes, ": ..., ") + ": ...]";
    // A filter's mode axes are named after it.
    return cast<StringAttr>(link.modes[0]).getValue().split('.').first.str() + "(" + operand + ")";
  }

  std::string nameOfUnknown(const Source &source) const {
    StateOp state = result.states[source.number];
    SmallVector<std::string> offsets;
    for (auto [dim, halves] : llvm::zip(dimsOf(state.getType()), source.halves))
      if (halves != 0)
        offsets.push_back(spellOffset(dim.axis, halves));
    return state.getSymName().str() +
           (offsets.empty() ? "" : "[" + llvm::join(offsets, ", ") + "]");
  }

  const LinearForms &forms;
  Weights &weights;
  Builder builder;
  DenseMap<Value, int64_t> inputNumbers;
  DenseMap<size_t, int64_t> linkNumbers;
};

} // namespace

LinkAttr Operator::linkOf(TermAttr term) const {
  auto source = static_cast<size_t>(term.getSource());
  return source < states.size() ? LinkAttr() : links[source - states.size()];
}

ArrayRef<Dim> Operator::dimsRead(TermAttr term) const {
  return linkOf(term) ? ArrayRef<Dim>() : dimsOf(StateOp(states[term.getSource()]).getType());
}

SmallVector<TermAttr> Operator::terms() const {
  SmallVector<TermAttr> all;
  for (RowsAttr own : rows)
    llvm::append_range(all, own.getTerms().getAsRange<TermAttr>());
  for (LinkAttr link : links)
    llvm::append_range(all, link.getTerms().getAsRange<TermAttr>());
  return all;
}

Operator describeOperator(ArrayRef<StateOp> unknowns, ValueRange residuals, ArrayRef<Value> masks,
                          const LinearForms &forms, Weights &weights) {
  Describer describer(unknowns, forms, weights);
  for (size_t number = 0; number < unknowns.size(); ++number) {
    StringAttr name = StateOp(unknowns[number]).getSymNameAttr();
    ArrayAttr terms = describer.termsOf(forms.of(residuals[number]));
    describer.result.rows.push_back(
        RowsAttr::get(name.getContext(), FlatSymbolRefAttr::get(name),
                      masks[number] ? describer.input(masks[number]) : noInput, terms));
  }
  return std::move(describer.result);
}

} // namespace fusion::field
