// The syntax tree. A declaration's place is that of its name; an operation's, of its operator.
#pragma once

#include "Frontend/Syntax/Source.h"

#include <complex>
#include <cstdint>
#include <variant>
#include <vector>

namespace fusion::frontend::ast {

struct Name {
  Place place;
  std::string text;
};

/// `x`, `x+1` or `x-3/2`.
struct Offset {
  Name axis;
  std::int64_t halves = 0;
};

using Number = std::variant<bool, std::int64_t, double, std::complex<double>>;

struct Labelled;
struct Let;

struct Expr {
  enum class Kind : std::uint8_t {
    Number,   ///< `number`
    Text,     ///< `text`
    Name,     ///< `text`
    Group,    ///< one operand, in parentheses
    List,     ///< `operands`
    Operator, ///< `text` is `neg`, `pos`, `not` or `if`
    Chain,    ///< `operands` joined from left to right by `operators`
    Call,     ///< `text`, with plain `operands` and `labelled` ones
    Shift,    ///< one operand, and `offsets`
    Pick,     ///< one operand, and indices `labelled` by axis
    Body,     ///< `lets`, and the one operand that is returned
  };

  Expr(Kind kind, Place place, std::string text = {});

  Name name() const { return {place, text}; }

  /// The labelled argument of that name, or null.
  const Expr *find(std::string_view label) const;

  Kind kind;
  Place place;
  std::string text;
  Number number;
  std::vector<Expr> operands;
  std::vector<Name> operators;
  std::vector<Labelled> labelled;
  std::vector<Offset> offsets;
  std::vector<Let> lets;
};

struct Labelled {
  Name label;
  Expr value;
};

struct Let {
  Name name;
  std::optional<std::vector<Name>> parameters;
  Expr body;
  bool isStencil = false;
};

struct Check {
  Expr condition;
  std::string message;
};

struct Statement;
using Block = std::vector<Statement>;

struct Assign {
  Name target;
  std::string op; ///< `=`, `+=`, `-=`, `*=`, or `'` for a rate.
  Expr value;
  std::optional<Expr> where;
};

struct PipelineCall {
  Expr call;
};

struct If {
  Expr condition;
  Block then, otherwise;
};

struct While {
  Expr condition;
  Block body;
};

struct Repeat {
  Expr count;
  Block body;
};

struct At {
  Expr time;
  Block body;
};

struct Print {
  std::vector<Expr> items;
};

struct Stop {};

struct Evolve {
  Expr scheme;
  Block body;
};

struct Equation {
  Name unknown;
  Expr residual; ///< The left side less the right, joined by the operator `equals`.
  std::optional<Expr> where;
};

struct Solve {
  std::vector<Equation> equations;
  std::optional<Expr> method; ///< A call, even if it is written without parentheses.
};

struct Statement {
  using Form = std::variant<Let, Check, Assign, PipelineCall, If, While, Repeat, At, Print, Stop,
                            Evolve, Solve>;
  Place place;
  Form form;
};

struct Param {
  Name name;
  std::optional<Name> type;
  Expr fallback;
  std::string spelling, comment;
};

struct Grid {
  Name name;
  std::vector<Labelled> axes;
  bool isWhole = true; ///< None of its axes was lost to a syntax error.
};

struct Field {
  Name name;
  std::vector<Offset> axes;
  std::optional<Name> type;
  std::optional<Expr> first;
};

struct Boundary {
  Name field;
  std::vector<Name> axes;
  std::vector<Expr> rules; ///< One for both ends, or the low and the high.
};

struct Filter {
  Name name;
  std::vector<Labelled> modes;
  Expr multiplier;
};

struct Pipeline {
  Name name;
  std::vector<Name> parameters;
  Block body;
};

struct Decompose {
  Name name;
  std::vector<Name> axes;
};

struct Import {
  std::string path;
};

struct Start {
  Block body;
};

struct Run {
  Expr options; ///< A call of `run`.
  Block body;
};

struct Item {
  Name name;
  std::optional<Expr> formula;
};

struct Output {
  Name name;
  Expr options; ///< A call of `output`.
  std::vector<Item> items;
};

struct Extern {
  Name name;
  std::vector<Name> parameters; ///< Their types.
  Name result;
};

struct Declaration {
  using Form = std::variant<Param, Grid, Field, Boundary, Let, Filter, Pipeline, Decompose, Check,
                            Import, Start, Run, Output, Extern>;
  Place place;
  Form form;
};

/// The value of a number as the lexer takes it, perhaps signed; nothing for too large an int.
std::optional<Number> parseNumber(std::string text);

} // namespace fusion::frontend::ast
