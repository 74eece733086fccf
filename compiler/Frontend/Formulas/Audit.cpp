#include "Frontend/Formulas/Audit.h"

#include "Frontend/Formulas/Builtins.h"

namespace fusion::frontend {
namespace {

using ast::Expr;

struct Auditor {
  void visit(const Reader &outer, const ast::Let &let) {
    Reader inner(outer.session, outer.scope.nested());
    if (let.parameters)
      for (const ast::Name &parameter : *let.parameters)
        declareStandIn(inner, parameter);
    visit(inner, let.body);
  }

  void visit(const Reader &reader, const Expr &expr) {
    if (expr.kind == Expr::Kind::Body) {
      Reader inner(reader.session, reader.scope.nested());
      for (const ast::Let &let : expr.lets) {
        visit(inner, let);
        declareStandIn(inner, let.name);
      }
      return visit(inner, expr.operands.front());
    }
    if (expr.kind == Expr::Kind::Name)
      lookUp(reader, expr.name());
    if (expr.kind == Expr::Kind::Pick)
      leaveStencil(reader, expr, "a pick");
    if (expr.kind == Expr::Kind::Call && !isStencilCall(lookUp(reader, expr.name())))
      leaveStencil(reader, expr, quote(expr.text));
    for (const Expr &operand : expr.operands)
      visit(reader, operand);
    for (const ast::Offset &offset : expr.offsets)
      lookUp(reader, offset.axis);
    for (const ast::Labelled &entry : expr.labelled) {
      if (expr.kind == Expr::Kind::Pick)
        lookUp(reader, entry.label);
      if (entry.label.text != "using")
        visit(reader, entry.value);
    }
  }

  /// A local name's own definition is audited where it stands.
  static void declareStandIn(Reader &reader, const ast::Name &name) {
    reader.declare(name, Unknowable());
  }

  Meaning lookUp(const Reader &reader, const ast::Name &name) {
    if (const Scope::Binding *binding = reader.lookUp(name))
      return binding->meaning;
    isSound &= attempt([&] { reader.find(name); });
    return Unknowable();
  }

  static bool isStencilCall(const Meaning &callee) {
    if (const auto *builtin = std::get_if<const Builtin *>(&callee))
      return (*builtin)->isStencil;
    if (const auto *function = std::get_if<std::shared_ptr<Function>>(&callee))
      return (*function)->isStencil;
    return std::holds_alternative<Unknowable>(callee) ||
           std::holds_alternative<const Routine *>(callee);
  }

  void leaveStencil(const Reader &reader, const Expr &expr, const std::string &what) {
    isStencil = false;
    if (mustBeStencil)
      reader.session.reporter.report(
          expr.place, tag::stencil, "a stencil may not use " + what,
          {"it may use only pointwise operations and shifts; declare it with 'let' instead"});
  }

  bool mustBeStencil;
  bool isStencil = true;
  bool isSound = true;
};

} // namespace

bool audit(const Reader &reader, const ast::Let &let) {
  Auditor auditor{let.isStencil};
  auditor.visit(reader, let);
  if (!auditor.isSound || (let.isStencil && !auditor.isStencil))
    throw Refusal();
  return auditor.isStencil;
}

} // namespace fusion::frontend
