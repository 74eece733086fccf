#include "Frontend/Terms/Term.h"

namespace fusion::frontend {

std::string wordFor(Sort sort) {
  constexpr std::array words = {"bool", "int", "real", "complex", "text", "list"};
  return words.at(static_cast<unsigned>(sort));
}

Type typeFor(MLIRContext *context, Sort sort) {
  switch (sort) {
  case Sort::Bool:
    return IntegerType::get(context, 1);
  case Sort::Int:
    return IntegerType::get(context, 64);
  case Sort::Real:
    return Float64Type::get(context);
  case Sort::Complex:
    return ComplexType::get(Float64Type::get(context));
  case Sort::Text:
    return field::TextType::get(context);
  case Sort::List:
    return field::ListType::get(context);
  }
  llvm_unreachable("unknown sort");
}

std::string Axis::described() const { return stringifyAxisKind(kind).str() + " axis " + quoted(); }

ArrayAttr namesOf(MLIRContext *context, ArrayRef<const Axis *> axes) {
  return ArrayAttr::get(
      context, llvm::map_to_vector(axes, [](const Axis *axis) -> Attribute { return axis->name; }));
}

std::string describe(ArrayRef<Dim> dims) {
  std::string text;
  for (Dim dim : dims)
    text +=
        (text.empty() ? "" : ", ") + dim.axis.str() + (dim.points == Points::Half ? "+1/2" : "");
  return "(" + text + ")";
}

} // namespace fusion::frontend
