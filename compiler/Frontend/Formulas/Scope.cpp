#include "Frontend/Formulas/Scope.h"

namespace fusion::frontend {

std::string kindOf(const Meaning &meaning) {
  constexpr std::array kinds = {"a name",     "a value",    "an axis",    "a grid",
                                "a field",    "a formula",  "a function", "a filter",
                                "a pipeline", "a function", "a function"};
  static_assert(kinds.size() == std::variant_size_v<Meaning>);
  const Term *term = std::get_if<Term>(&meaning);
  if (term && (*term)->kind == Node::Kind::Load && (*term)->state->role == field::Role::param)
    return "a param";
  return kinds.at(meaning.index());
}

Scope Scope::nested() const {
  Scope inner = *this;
  ++inner.level;
  return inner;
}

void Scope::declare(Reporter &reporter, const ast::Name &name, Meaning meaning) {
  const Binding *known = find(name.text);
  if (known && known->level == level)
    return reporter.report(
        name.place, tag::duplicate, quote(name.text) + " is already declared",
        {{known->name.place, "it is first declared here, as " + kindOf(known->meaning)}});
  last = std::make_shared<Binding>(Binding{name, std::move(meaning), level, last});
}

const Scope::Binding *Scope::find(std::string_view name) const {
  const Binding *binding = last.get();
  while (binding && binding->name.text != name)
    binding = binding->previous.get();
  return binding;
}

std::vector<std::string> Scope::names() const {
  std::vector<std::string> all;
  for (const Binding *binding = last.get(); binding; binding = binding->previous.get())
    all.push_back(binding->name.text);
  return all;
}

Term Lazy::get(function_ref<Term()> build) {
  if (!term && !isRefused)
    isRefused = !attempt([&] { term = build(); });
  if (isRefused)
    throw Refusal();
  return term;
}

} // namespace fusion::frontend
