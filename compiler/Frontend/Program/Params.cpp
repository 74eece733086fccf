#include "Frontend/Program/Params.h"

#include "llvm/Support/Regex.h"

namespace fusion::frontend {
namespace {

/// Whether a real stands for an int exactly.
bool isWhole(double value) { return value == std::trunc(value) && std::abs(value) < 0x1p63; }

std::optional<ast::Number> parseScalar(StringRef text) {
  static const llvm::Regex number(R"(^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eEdD][+-]?[0-9]+)?$)");
  if (text == "true" || text == "false")
    return text == "true";
  return number.match(text) ? ast::parseNumber(text.str()) : std::nullopt;
}

/// The value that `text` spells, or null if it is not of this sort.
Term parseValue(const Operations &make, StringRef text, Sort sort) {
  if (sort == Sort::Text) {
    bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
    return make.text(quoted ? text.drop_front().drop_back() : text);
  }
  text = text.trim();
  if (sort == Sort::List) {
    if (!text.consume_front("[") || !text.consume_back("]"))
      return nullptr;
    SmallVector<Term> items;
    if (!text.trim().empty())
      for (StringRef item : llvm::split(text, ','))
        items.push_back(parseValue(make, item, Sort::Real));
    return llvm::is_contained(items, nullptr) ? nullptr : make.list(items);
  }
  std::optional<ast::Number> number = parseScalar(text);
  if (!number)
    return nullptr;
  if (const auto *real = std::get_if<double>(&*number); real && sort == Sort::Int && isWhole(*real))
    return make.integer(static_cast<std::int64_t>(*real));
  Term term = make.constant(*number);
  return term->sort <= sort ? make.widen(term, sort) : nullptr;
}

Sort sortOf(Reporter &reporter, const ast::Param &param, Term fallback) {
  std::string name = "param " + quote(param.name.text);
  auto isComplex = [](Term term) { return term->sort == Sort::Complex; };
  if (isComplex(fallback) || (!fallback->isNumber() && llvm::any_of(fallback->operands, isComplex)))
    reporter.fail(param.fallback.place, tag::type, name + " cannot be complex",
                  {"declare its two parts as params, and join them with 'let'"});
  if (!param.type)
    return fallback->sort;
  constexpr std::array sorts = {Sort::Bool, Sort::Int, Sort::Real, Sort::Text, Sort::List};
  Sort sort =
      sorts.at(choose(reporter, *param.type, "type of param", llvm::map_to_vector(sorts, wordFor)));
  bool converts = fallback->isNumber() && (sort == Sort::Int || sort == Sort::Real);
  if (sort != fallback->sort && !converts)
    reporter.fail(param.fallback.place, tag::type,
                  name + " is " + wordFor(sort) + ", but its default is " +
                      wordFor(fallback->sort));
  return sort;
}

/// Stands for the default of an int param where that is a fraction. No one writes this int.
constexpr std::int64_t noDefault = std::numeric_limits<std::int64_t>::min();

/// A real default as an int, or else `noDefault`, which matters only if the param is not set.
Term wholeDefault(const Operations &make, Term real) {
  if (real->literal)
    return make.integer(isWhole(*real->literal) ? std::int64_t(*real->literal) : noDefault);
  Term rounded = make.map(MapKind::round, real);
  return make.select(make.map(MapKind::eq, {rounded, real}), rounded, make.integer(noDefault));
}

} // namespace

Term declareParam(Program &program, const Reader &reader, const ast::Param &param,
                  const std::string *given) {
  Reporter &reporter = program.session.reporter;
  const std::string &name = param.name.text;
  Place place = param.name.place;
  Operations make = reader.at(place);
  Term fallback = reader.value(param.fallback);
  if (fallback->isNumber())
    fallback = reader.fixed(param.fallback);
  Sort sort = sortOf(reporter, param, fallback);
  std::string takes = "param " + quote(name) + " takes " +
                      (sort == Sort::List ? "a list such as [1, 2]" : wordFor(sort) + " values");
  std::string fraction = takes + ", but its default is not whole";

  bool mayBeFraction = !given && sort == Sort::Int && fallback->sort == Sort::Real;
  if (given) {
    fallback = parseValue(make, *given, sort);
    if (!fallback)
      reporter.fail(place, tag::define, takes + ", not " + quote(*given),
                    {"that value was given on the command line"});
  } else if (mayBeFraction) {
    fallback = wholeDefault(make, fallback);
    if (fallback->literal == static_cast<double>(noDefault))
      reporter.fail(param.fallback.place, tag::badValue, fraction);
  } else if (fallback->kind == Node::Kind::List) {
    fallback = make.list(fallback->operands, Sort::Real);
  } else if (fallback->isNumber()) {
    fallback = make.widen(fallback, sort);
  }

  OpBuilder &builder = program.declarations;
  Location loc = program.at(place);
  const State *state = program.session.graph.add(
      State{builder.getStringAttr(name), field::Role::param, sort, place});
  program.declareState(*state);
  Value value = program.emit(fallback, builder);
  value = field::ParamOp::create(builder, loc, value.getType(), name, value,
                                 given ? *given : param.spelling, StringRef(param.comment).trim(),
                                 given != nullptr);
  field::StoreOp::create(builder, loc, name, value, Value());
  Term term = make.load(state);
  if (mayBeFraction && !fallback->literal) {
    Term isSet = make.map(MapKind::ne, {term, make.integer(noDefault)});
    field::CheckOp::create(builder, loc, program.emit(isSet, builder), fraction);
  }
  return term;
}

} // namespace fusion::frontend
