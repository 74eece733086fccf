// A call is a map of reals, the first of which is the routine's number. So every pass takes it for
// one more function of the library.
#include "Frontend/Formulas/Routines.h"

namespace fusion::frontend {

Routine readRoutine(Reporter &reporter, const ast::Extern &tree, std::int64_t number) {
  const auto sortOf = [&](const ast::Name &type) {
    return choose(reporter, type, "type for 'extern'", {"real", "int"}) == 0 ? Sort::Real
                                                                             : Sort::Int;
  };
  const std::vector<Sort> parameters = Reader::each(tree.parameters, sortOf);
  return {&tree, number, {parameters.begin(), parameters.end()}, sortOf(tree.result)};
}

Term callRoutine(const Reader &reader, const ast::Expr &call, const Routine &routine) {
  reader.expectArguments(call, routine.parameters.size(), routine.parameters.size());
  const Operations make = reader.at(call.place);
  SmallVector<Term> operands = {make.constant(static_cast<double>(routine.number))};
  for (auto [tree, term, sort] :
       llvm::zip(call.operands, reader.numbers(call.operands), routine.parameters)) {
    if (term->sort > sort)
      reader.session.reporter.fail(tree.place, tag::type,
                                   "this argument of " + quote(call.text) + " must be " +
                                       wordFor(sort) + ", not " + wordFor(term->sort),
                                   {{routine.tree->name.place, "it is declared here"}});
    operands.push_back(term);
  }
  Term result = make.map(MapKind::external, operands);
  return routine.result == Sort::Int ? make.map(MapKind::round, result) : result;
}

ArrayAttr describeRoutines(MLIRContext *context, const std::deque<Routine> &routines) {
  Builder builder(context);
  const auto word = [&](Sort sort) -> Attribute { return builder.getStringAttr(wordFor(sort)); };
  return builder.getArrayAttr(
      llvm::map_to_vector(routines, [&](const Routine &routine) -> Attribute {
        const auto &[place, name] = routine.tree->name;
        const std::string where =
            llvm::formatv("{0}:{1}:{2}", place.file->name, place.line, place.column);
        return builder.getDictionaryAttr(
            {{"name", builder.getStringAttr(name)},
             {"place", builder.getStringAttr(where)},
             {"parameters", builder.getArrayAttr(llvm::map_to_vector(routine.parameters, word))},
             {"result", word(routine.result)}});
      }));
}

} // namespace fusion::frontend
