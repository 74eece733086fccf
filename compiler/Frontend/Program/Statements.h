// Checks statements and emits them. Pipelines are written out at each call.
#pragma once

#include "Frontend/Program/Program.h"

namespace fusion::frontend {

class Statements {
public:
  /// The statements have a scope of their own, inside `scope`.
  Statements(Program &program, const Scope &scope)
      : program(program), reporter(program.session.reporter),
        reader(program.session, scope.nested()) {}

  /// Goes on after a statement that is refused.
  void emitAll(const ast::Block &block);

  void emit(Place place, const ast::Check &check);

private:
  /// What the block of an `evolve` does to fields.
  struct Stage {
    const ast::Block *block;
    llvm::MapVector<const State *, Place> primed = {}, assigned = {};
  };

  /// The parts of an assignment or an equation.
  struct Update {
    const State *target;
    Term value, where;
  };

  /// Emits a block in a scope inside `scope`, and in the same `evolve` as this one.
  void emitNested(const ast::Block &block, const Scope &scope);
  void emitInto(Region &region, const ast::Block &block);

  /// Fixes a value as it is at this point of the program.
  Term freeze(Term term, Place place);

  /// A scalar that steers a block. If it is refused, a stand-in lets the block be checked.
  Value steering(const ast::Expr &expr, Sort sort);

  const State *noteChange(const ast::Name &name, bool primed);
  Update readUpdate(const ast::Name &name, const ast::Expr &value,
                    const std::optional<ast::Expr> &where, const std::string &op);

  template <class Op>
  void emitUpdate(Emitter &emitter, Place place, const Update &update) {
    Value value = emitter(update.value), where = emitter(update.where);
    Op::create(program.body, program.at(place), update.target->name.getValue(), value, where);
  }

  void emit(Place place, const ast::Let &let);
  void emit(Place place, const ast::Assign &assign);
  void emit(Place place, const ast::PipelineCall &call);
  void emit(Place place, const ast::If &branch);
  void emit(Place place, const ast::While &loop);
  void emit(Place place, const ast::Repeat &loop);
  void emit(Place place, const ast::At &at);
  void emit(Place place, const ast::Print &print);
  void emit(Place place, const ast::Stop &stop);
  void emit(Place place, const ast::Evolve &evolve);

  // Solve.cpp
  void emit(Place place, const ast::Solve &solve);
  field::SolveOp createSolve(Place place, const ast::Solve &solve);
  Value readSetting(const std::string &label, const ast::Expr &given);
  ArrayAttr readKeptUnknowns(const ast::Solve &solve);

  Program &program;
  Reporter &reporter;
  Reader reader;
  Stage *stage = nullptr; ///< Set inside an `evolve`.
};

} // namespace fusion::frontend
