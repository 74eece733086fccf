#include "Frontend/Terms/Affine.h"

namespace fusion::frontend {
namespace {

using Kind = Node::Kind;

class Prover {
public:
  Prover(Reporter &reporter, Place place, ArrayRef<const State *> unknowns)
      : reporter(reporter), place(place), unknowns(unknowns) {}

  /// An unknown that the term reads, or null.
  const State *unknownIn(Term term) const {
    const auto *found =
        llvm::find_if(unknowns, [&](const State *state) { return term->isReading(*state); });
    return found == unknowns.end() ? nullptr : *found;
  }

  void visit(Term term) {
    if (!unknownIn(term) || !proved.insert(term).second)
      return;
    for (Term coefficient : coefficientsOf(term))
      if (const State *unknown = unknownIn(coefficient))
        refuse(term, *unknown);
    for (Term operand : term->operands)
      visit(operand);
  }

private:
  /// The operands that must be free of the unknowns.
  ArrayRef<Term> coefficientsOf(Term term) const {
    ArrayRef<Term> operands = term->operands;
    switch (term->kind) {
    case Kind::Map:
      return coefficientsOf(MapKind(term->detail), operands);
    case Kind::Reduce:
      return field::Combiner(term->detail) == field::Combiner::sum ? ArrayRef<Term>() : operands;
    case Kind::Broadcast:
    case Kind::Boundary:
    case Kind::Shift:
    case Kind::LinkedShift:
    case Kind::Pick:
    case Kind::Filter:
      return operands.drop_front();
    default:
      return operands;
    }
  }

  ArrayRef<Term> coefficientsOf(MapKind kind, ArrayRef<Term> operands) const {
    switch (kind) {
    case MapKind::convert:
    case MapKind::add:
    case MapKind::sub:
    case MapKind::neg:
      return {};
    case MapKind::mul:
      return unknownIn(operands.front()) ? operands.drop_front() : operands.take_front();
    case MapKind::div:
      return operands.drop_front();
    case MapKind::select:
      return operands.take_front();
    default:
      return operands;
    }
  }

  [[noreturn]] void refuse(Term term, const State &unknown) const {
    if (term->kind == Kind::Boundary)
      reporter.fail(place, tag::solve,
                    "a boundary rule of " + term->state->quoted() + " uses " + unknown.quoted() +
                        ", an unknown of this solve",
                    {"write that condition as an equation for the points on the wall"});
    reporter.fail(
        place, tag::notAffine, "the equation is not affine in " + unknown.quoted(),
        {{term->place, "this is not a sum, shift, pick, mean, integral or filter of the "
                       "unknowns, nor their product with a known value"},
         "to use its old value, write 'let old = " + unknown.name.str() + "' before the solve"});
  }

  Reporter &reporter;
  Place place;
  ArrayRef<const State *> unknowns;
  DenseSet<Term> proved;
};

} // namespace

void proveAffine(Reporter &reporter, Place place, Term residual, Term where,
                 ArrayRef<const State *> unknowns) {
  Prover prover(reporter, place, unknowns);
  if (!prover.unknownIn(residual))
    reporter.fail(place, tag::solve, "the equation has no unknown in it",
                  {"the unknowns are the fields that label the equations; a 'let' among the "
                   "statements holds their old values"});
  if (const State *unknown = where ? prover.unknownIn(where) : nullptr)
    reporter.fail(place, tag::solve,
                  "the condition may not depend on the unknown " + unknown->quoted());
  prover.visit(residual);
}

} // namespace fusion::frontend
