// ANTLR's parse tree to the syntax tree.
#include "Frontend/Syntax/Reading.h"

namespace fusion::frontend {
namespace {

using namespace ast;
using antlr4::Token;
using antlr4::tree::TerminalNode;
using G = grammar::FusionParser;
using Kind = Expr::Kind;

constexpr std::int64_t longestShift = 1'000'000'000;
constexpr std::size_t mostBrackets = 1000;

/// Thrown once an error is reported, to leave out the item that holds it.
struct Malformed {};

class TreeBuilder {
public:
  explicit TreeBuilder(Reading &reading) : reading(reading) {}

  /// Builds each item that is well formed.
  template <class Context>
  auto items(const std::vector<Context *> &contexts) {
    std::vector<decltype(build(contexts.front()))> built;
    for (Context *context : contexts) {
      try {
        if (!context->exception)
          built.push_back(build(context));
      } catch (const Malformed &) {
        reading.lose(context->getStart()->getTokenIndex(), context->getStop()->getTokenIndex() + 1,
                     context->getRuleIndex() == G::RuleDeclaration);
      }
    }
    return built;
  }

private:
  [[noreturn]] void fail(Place place, Tag tag, std::string message, Notes notes = {}) {
    reading.diagnostics.add({place, tag, std::move(message), std::move(notes)});
    throw Malformed();
  }

  Place placeOf(antlr4::ParserRuleContext *context) { return reading.placeOf(context->getStart()); }

  Name build(Token *token) { return {reading.placeOf(token), token->getText()}; }
  Name build(TerminalNode *node) { return build(node->getSymbol()); }
  Name build(G::TypeNameContext *context) { return build(context->NAME()); }

  static std::string unquoted(TerminalNode *node) {
    std::string text = node->getText();
    return text.substr(1, text.size() - 2);
  }

  template <class Context>
  auto all(const std::vector<Context *> &contexts) {
    std::vector<decltype(build(contexts.front()))> built;
    built.reserve(contexts.size());
    for (Context *context : contexts)
      built.push_back(build(context));
    return built;
  }

  template <class Context>
  auto optional(Context *context) {
    return context ? std::optional(build(context)) : std::nullopt;
  }

  // Formulas

  static Expr around(Expr operand, Kind kind, Place place, std::string text = {}) {
    Expr expr(kind, place, std::move(text));
    expr.operands.push_back(std::move(operand));
    return expr;
  }

  static Expr chain(std::vector<Expr> operands, std::vector<Name> operators) {
    if (operators.empty())
      return std::move(operands.front());
    Expr expr(Kind::Chain, operators.back().place);
    expr.operands = std::move(operands);
    expr.operators = std::move(operators);
    return expr;
  }

  Expr build(G::ExpressionContext *context) {
    if (context->disjunction())
      return build(context->disjunction());
    Expr expr(Kind::Operator, placeOf(context), "if");
    expr.operands = all(context->expression());
    return expr;
  }

  Expr build(G::WhereContext *context) { return build(context->expression()); }
  Expr build(G::DisjunctionContext *c) { return chain(all(c->conjunction()), all(c->ops)); }
  Expr build(G::ConjunctionContext *c) { return chain(all(c->negation()), all(c->ops)); }
  Expr build(G::SumContext *c) { return chain(all(c->term()), all(c->ops)); }
  Expr build(G::TermContext *c) { return chain(all(c->unary()), all(c->ops)); }

  Expr build(G::NegationContext *context) {
    if (context->comparison())
      return build(context->comparison());
    return around(build(context->negation()), Kind::Operator, placeOf(context), "not");
  }

  Expr build(G::ComparisonContext *context) {
    if (context->ops.size() > 1)
      fail(reading.placeOf(context->ops.front()), tag::syntax, "comparisons do not chain",
           {"write 'a < b and b < c'"});
    return chain(all(context->sum()), all(context->ops));
  }

  Expr build(G::UnaryContext *context) {
    if (!context->postfix())
      return around(build(context->unary()), Kind::Operator, placeOf(context),
                    context->op->getText() == "-" ? "neg" : "pos");
    Expr base = build(context->postfix());
    if (!context->op)
      return base;
    Expr power = around(std::move(base), Kind::Chain, reading.placeOf(context->op));
    power.operands.push_back(build(context->unary()));
    power.operators.push_back({power.place, "^"});
    return power;
  }

  Expr build(G::PostfixContext *context) {
    Expr expr = build(context->primary());
    std::vector<G::BracketContext *> brackets = context->bracket();
    if (brackets.size() > mostBrackets)
      fail(expr.place, tag::tooLarge, "too many brackets follow this value");
    for (G::BracketContext *bracket : brackets) {
      std::vector<G::ArgumentContext *> entries = bracket->argument();
      if (entries.empty())
        fail(placeOf(bracket), tag::shift, "the bracket is empty");
      bool picks = entries.front()->label != nullptr;
      expr = around(std::move(expr), picks ? Kind::Pick : Kind::Shift, placeOf(bracket));
      for (G::ArgumentContext *entry : entries) {
        if (picks != (entry->label != nullptr))
          fail(placeOf(entry), tag::shift, "a bracket holds shifts or picks, not both",
               {"use two brackets, as in 'u[x+1][y: 0]'"});
        if (picks)
          expr.labelled.push_back({build(entry->label), build(entry->expression())});
        else
          expr.offsets.push_back(offset(entry));
      }
    }
    return expr;
  }

  static std::optional<std::int64_t> wholeNumber(const Expr &expr) {
    const auto *value = std::get_if<std::int64_t>(&expr.number);
    return value ? std::optional(*value) : std::nullopt;
  }

  Offset offset(G::ArgumentContext *entry) {
    Expr expr = build(entry->expression());
    if (expr.kind == Kind::Name && !entry->label)
      return {expr.name(), 0};
    if (entry->label || expr.kind != Kind::Chain || expr.operands.front().kind != Kind::Name)
      fail(placeOf(entry), tag::shift, "expected the name of an axis, as in 'x' or 'x+1/2'",
           {"to take one point of a value, name the axis: 'u[x: 0]'"});
    const Name &sign = expr.operators.front();
    const Expr &amount = expr.operands.back();
    bool halved = amount.operators.size() == 1 && amount.operators.front().text == "/" &&
                  wholeNumber(amount.operands.back()) == 2;
    std::optional<std::int64_t> steps = wholeNumber(halved ? amount.operands.front() : amount);
    if (!steps || expr.operators.size() != 1 || (sign.text != "+" && sign.text != "-")) {
      const std::string &axis = expr.operands.front().text;
      fail(sign.place, tag::shift, "a shift must be a literal N or N/2",
           {"to move by a formula, pick: " + quote("[" + axis + ": index(" + axis + ") + n]")});
    }
    if (*steps > longestShift)
      fail(sign.place, tag::tooLarge, "a shift may be at most " + std::to_string(longestShift));
    return {expr.operands.front().name(), *steps * (halved ? 1 : 2) * (sign.text == "-" ? -1 : 1)};
  }

  Expr build(G::PrimaryContext *context) {
    Name first = build(context->getStart());
    if (context->arguments())
      return call(first, context->arguments());
    if (context->NAME())
      return {Kind::Name, first.place, first.text};
    if (context->TEXT())
      return {Kind::Text, first.place, unquoted(context->TEXT())};
    if (first.text == "(" || first.text == "[") {
      Expr expr(first.text == "(" ? Kind::Group : Kind::List, first.place);
      expr.operands = all(context->expression());
      return expr;
    }
    std::optional<Number> number =
        context->NUMBER() ? parseNumber(first.text) : Number(first.text == "true");
    if (!number)
      fail(first.place, tag::badValue, first.text + " does not fit in 64 bits",
           {"end it with '.' to make it real"});
    Expr expr(Kind::Number, first.place);
    expr.number = *number;
    return expr;
  }

  Expr call(const Name &name, G::ArgumentsContext *arguments) {
    Expr expr(Kind::Call, name.place, name.text);
    if (!arguments)
      return expr;
    for (G::ArgumentContext *argument : arguments->argument()) {
      if (!argument->label) {
        expr.operands.push_back(build(argument->expression()));
        continue;
      }
      Name label = build(argument->label);
      if (expr.find(label.text))
        fail(label.place, tag::duplicate, quote(label.text + ":") + " is given twice");
      expr.labelled.push_back({label, build(argument->expression())});
    }
    return expr;
  }

  Expr build(G::CallContext *c) { return call(build(c->NAME()), c->arguments()); }

  /// Arguments that must all have labels.
  Expr options(Token *keyword, G::ArgumentsContext *arguments) {
    Expr expr = call(build(keyword), arguments);
    if (!expr.operands.empty())
      fail(expr.operands.front().place, tag::arguments, "expected 'name: value'",
           {"each argument of " + quote(expr.text) + " has a label"});
    return expr;
  }

  Expr build(G::BodyContext *context) {
    if (context->getStart()->getText() != "{")
      return build(context->expression());
    Expr expr = around(build(context->expression()), Kind::Body, placeOf(context));
    expr.lets = all(context->let());
    return expr;
  }

  Let build(G::LetContext *context) {
    if (!context->parameters())
      return {build(context->NAME()), std::nullopt, build(context->expression())};
    return {build(context->NAME()), all(context->parameters()->NAME()), build(context->body())};
  }

  // Statements

  Block build(G::BlockContext *context) { return items(context->statement()); }

  Check build(G::CheckContext *c) { return {build(c->expression()), unquoted(c->TEXT())}; }

  If build(G::IfBlockContext *context) {
    If tree{build(context->expression()), build(context->block(0)), {}};
    if (context->ifBlock())
      tree.otherwise.push_back({placeOf(context->ifBlock()), build(context->ifBlock())});
    else if (context->block(1))
      tree.otherwise = build(context->block(1));
    return tree;
  }

  Equation build(G::EquationEntryContext *context) { return build(context->equation()); }

  Equation build(G::EquationContext *context) {
    Expr residual = chain(all(context->sum()), {{reading.placeOf(context->op), "equals"}});
    return {build(context->NAME()), std::move(residual), optional(context->where())};
  }

  Solve build(G::SolveContext *context) {
    Solve tree;
    if (context->equation()) {
      tree.equations.push_back(build(context->equation()));
    } else {
      tree.equations = items(context->equations()->equationEntry());
      if (tree.equations.size() != context->equations()->equationEntry().size())
        throw Malformed(); // the others cannot be judged with an unknown missing
    }
    if (context->NAME())
      tree.method = call(build(context->NAME()), context->arguments());
    return tree;
  }

  Statement build(G::StatementContext *context) {
    Place place = placeOf(context);
    if (auto *c = context->let())
      return {build(c->NAME()).place, build(c)};
    if (auto *c = context->check())
      return {place, build(c)};
    if (auto *c = context->call())
      return {place, PipelineCall{build(c)}};
    if (auto *c = context->assignment())
      return {place, Assign{build(c->NAME()), c->op->getText(), build(c->expression()),
                            optional(c->where())}};
    if (auto *c = context->ifBlock())
      return {place, build(c)};
    if (auto *c = context->print())
      return {place, Print{all(c->expression())}};
    if (auto *c = context->evolve())
      return {place, Evolve{build(c->call()), build(c->block())}};
    if (auto *c = context->solve())
      return {place, build(c)};
    if (context->stopRun())
      return {place, Stop{}};
    auto *c = context->headedBlock();
    if (c->getStart()->getText() == "while")
      return {place, While{build(c->expression()), build(c->block())}};
    if (c->getStart()->getText() == "repeat")
      return {place, Repeat{build(c->expression()), build(c->block())}};
    return {place, At{build(c->expression()), build(c->block())}};
  }

  // Declarations

  Labelled build(G::AxisContext *c) { return {build(c->NAME()), build(c->call())}; }
  Item build(G::ItemContext *c) { return {build(c->NAME()), optional(c->expression())}; }

  /// The source text on one line: its tokens, with a space where there was a gap.
  std::string spelling(antlr4::ParserRuleContext *context) {
    Token *previous = context->getStart();
    std::string text = previous->getText();
    while (previous != context->getStop()) {
      Token *token = reading.tokens.get(previous->getTokenIndex() + 1);
      text += (token->getStartIndex() > previous->getStopIndex() + 1 ? " " : "") + token->getText();
      previous = token;
    }
    return text;
  }

  Param build(G::ParamContext *context) {
    Param tree{build(context->NAME()),
               optional(context->typeName()),
               build(context->expression()),
               spelling(context->expression()),
               {}};
    auto comment = reading.comments.lower_bound(context->getStart()->getLine());
    if (comment != reading.comments.end() && comment->first <= context->getStop()->getLine())
      tree.comment = comment->second;
    return tree;
  }

  Grid build(G::GridContext *context) {
    Grid tree{build(context->NAME()), items(context->axis())};
    tree.isWhole = tree.axes.size() == context->axis().size();
    return tree;
  }

  Field build(G::FieldContext *context) {
    Field tree{
        build(context->NAME()), {}, optional(context->typeName()), optional(context->expression())};
    if (context->bracket())
      for (G::ArgumentContext *entry : context->bracket()->argument())
        tree.axes.push_back(offset(entry));
    return tree;
  }

  Declaration::Form form(G::DeclarationContext *context) {
    Token *keyword = context->getStart();
    if (auto *c = context->param())
      return build(c);
    if (auto *c = context->grid())
      return build(c);
    if (auto *c = context->field())
      return build(c);
    if (auto *c = context->boundary())
      return Boundary{build(c->NAME()), all(c->axisNames()->NAME()), all(c->call())};
    if (auto *c = context->let())
      return build(c);
    if (auto *c = context->stencil())
      return Let{build(c->NAME()), all(c->parameters()->NAME()), build(c->body()), true};
    if (auto *c = context->filter())
      return Filter{build(c->NAME()), options(keyword, c->arguments()).labelled, build(c->body())};
    if (auto *c = context->pipeline())
      return Pipeline{build(c->NAME()), all(c->parameters()->NAME()), build(c->block())};
    if (auto *c = context->decompose())
      return Decompose{build(c->NAME()), all(c->axisNames()->NAME())};
    if (auto *c = context->check())
      return build(c);
    if (auto *c = context->importFile())
      return Import{unquoted(c->TEXT())};
    if (auto *c = context->startBlock())
      return Start{build(c->block())};
    if (auto *c = context->run())
      return Run{options(keyword, c->arguments()), build(c->block())};
    if (auto *c = context->external())
      return Extern{build(c->NAME()), all(c->parameters()->NAME()), build(c->typeName())};
    auto *c = context->output();
    return Output{build(c->NAME()), options(keyword, c->arguments()), items(c->item())};
  }

  Declaration build(G::DeclarationContext *context) {
    bool named =
        !context->check() && !context->importFile() && !context->startBlock() && !context->run();
    Token *token = reading.tokens.get(context->getStart()->getTokenIndex() + named);
    return {reading.placeOf(token), form(context)};
  }

  Reading &reading;
};

} // namespace

std::vector<Declaration> buildTree(Reading &reading, G::SpecContext *spec) {
  return TreeBuilder(reading).items(spec->declaration());
}

} // namespace fusion::frontend
