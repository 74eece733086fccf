// Reports syntax errors, and finds where to go on after one.
//
// ANTLR's own strategy guesses at missing and surplus tokens, and a wrong guess makes more errors.
// This one unwinds to the innermost item (a declaration, statement, axis, equation or output item),
// and skips to what is clearly the start of the next.
#include "Frontend/Syntax/Hints.h"
#include "Frontend/Syntax/Reading.h"

namespace fusion::frontend {
namespace {

using antlr4::ParserRuleContext;
using antlr4::Token;
using Grammar = grammar::FusionParser;

bool isItem(std::size_t rule) {
  return rule == Grammar::RuleDeclaration || rule == Grammar::RuleStatement ||
         rule == Grammar::RuleAxis || rule == Grammar::RuleItem ||
         rule == Grammar::RuleEquationEntry;
}

/// What a rule that holds a run of items wants next; null for any other rule.
const char *wantedInSequence(std::size_t rule) {
  switch (rule) {
  case Grammar::RuleSpec:
    return "a declaration";
  case Grammar::RuleBlock:
    return "a statement or '}'";
  case Grammar::RuleGrid:
  case Grammar::RuleOutput:
  case Grammar::RuleEquations:
    return "a name";
  default:
    return nullptr;
  }
}

class Recovery : public antlr4::DefaultErrorStrategy {
public:
  explicit Recovery(Reading &reading) : reading(reading) {
    int depth = 0;
    for (std::size_t index = 0; index < reading.tokens.size(); ++index)
      depth += (textAt(index) == "{") - (textAt(index) == "}");
    bracesMatch = depth == 0;
  }

  Token *recoverInline(antlr4::Parser *parser) override {
    throw antlr4::InputMismatchException(parser);
  }

  /// ANTLR calls this before each choice.
  void sync(antlr4::Parser *parser) override {
    std::size_t rule = parser->getContext()->getRuleIndex();
    if (rule == Grammar::RuleItemEnd || rule == Grammar::RuleEntryEnd)
      demandEnd(parser, rule == Grammar::RuleItemEnd ? ";" : "; ,");
    else if (wantedInSequence(rule))
      skipNonItems(parser, rule);
  }

  /// Each rule on the way out calls this, the innermost first.
  void reportError(antlr4::Parser *parser, const antlr4::RecognitionException &error) override {
    if (failure)
      return;
    failure = error.getOffendingToken();
    ParserRuleContext *item = parser->getContext();
    while (item->parent && !isItem(item->getRuleIndex()))
      item = dynamic_cast<ParserRuleContext *>(item->parent);
    report(item->getStart(), failure, wanted(parser, error));
  }

  void recover(antlr4::Parser *parser, std::exception_ptr error) override {
    ParserRuleContext *context = parser->getContext();
    if (context->parent && !isItem(context->getRuleIndex()))
      std::rethrow_exception(error);
    skip(parser, context->getStart(), failure, context->getRuleIndex() == Grammar::RuleDeclaration);
    failure = nullptr;
  }

private:
  std::string textAt(std::size_t index) const { return reading.tokens.get(index)->getText(); }

  bool startsLine(std::size_t index) const {
    return index == 0 ||
           reading.tokens.get(index - 1)->getLine() != reading.tokens.get(index)->getLine();
  }

  void demandEnd(antlr4::Parser *parser, const std::string &separators) const {
    Token *next = parser->getCurrentToken();
    std::size_t index = next->getTokenIndex();
    // A stray token at the start of a line, such as `&&`, was meant to continue the item.
    bool ended = next->getType() == Token::EOF || isOneOf(next->getText(), separators + " }") ||
                 (startsLine(index) && next->getType() != Grammar::STRAY);
    if (!ended && !isOneOf(textAt(index - 1), separators))
      throw antlr4::InputMismatchException(parser);
  }

  void skipNonItems(antlr4::Parser *parser, std::size_t rule) {
    antlr4::misc::IntervalSet expected = parser->getExpectedTokens();
    if (!expected.contains(std::size_t{Grammar::NAME}) && rule != Grammar::RuleSpec)
      return; // still in the heading
    for (Token *next = parser->getCurrentToken();
         next->getType() != Token::EOF && !expected.contains(next->getType());
         next = parser->getCurrentToken()) {
      report(next, next, wantedInSequence(rule));
      skip(parser, next, next, rule == Grammar::RuleSpec);
    }
  }

  static std::string wanted(antlr4::Parser *parser, const antlr4::RecognitionException &error) {
    std::size_t rule = parser->getContext()->getRuleIndex();
    if (rule == Grammar::RuleItemEnd || rule == Grammar::RuleEntryEnd)
      return "';' or a new line";
    if (rule == Grammar::RuleStatement)
      return "'=' or '('";
    antlr4::misc::IntervalSet expected = error.getExpectedTokens();
    if (expected.contains(std::size_t{Grammar::NUMBER}))
      return "a value";
    if (expected.contains(std::size_t{Grammar::NAME}))
      return "a name";
    if (expected.contains(std::size_t{Grammar::TEXT}))
      return "text in double quotes";
    std::string words;
    for (auto type : expected.toList())
      words += (words.empty() ? "" : " or ") + parser->getVocabulary().getDisplayName(type);
    return words;
  }

  void report(Token *first, Token *found, const std::string &wanted) {
    if (gaveUp)
      return;
    std::string text = found->getText();
    Diagnostic error{reading.placeOf(found), tag::syntax, "cannot read " + quote(text), {}};
    if (found->getType() == Grammar::UNCLOSED_TEXT) {
      error.message = "this text has no closing quote on its line";
    } else if (found->getType() == Grammar::BAD_NUMBER) {
      error.notes.emplace_back("a number may not touch a name or another number; to multiply, "
                               "write '*', as in '2*x'");
    } else {
      if (found->getType() != Grammar::STRAY)
        error.message = "expected " + wanted + ", found " +
                        (found->getType() == Token::EOF ? "the end of the file" : quote(text));
      std::string previous = found == first ? "" : textAt(found->getTokenIndex() - 1);
      std::string hint = hintFor({first->getText(), previous, text, wanted});
      if (!hint.empty())
        error.notes.emplace_back(hint);
    }
    if (first->getLine() != found->getLine())
      error.notes.emplace_back(reading.placeOf(first), "in what starts here");
    reading.diagnostics.add(std::move(error));
    // With a brace missing or to spare, there is no telling which block a later line is in.
    gaveUp = !bracesMatch;
  }

  bool endsValue(std::size_t index) const {
    std::size_t type = reading.tokens.get(index)->getType();
    return type == Grammar::NAME || type == Grammar::NUMBER || isOneOf(textAt(index), ") ]");
  }

  /// Whether the token is unlikely to be the middle of a formula.
  bool startsItem(std::size_t index, bool topLevel, int brackets) const {
    if (!startsLine(index))
      return false;
    std::string text = textAt(index);
    if (topLevel)
      return isOneOf(text, declarationWords) ||
             reading.tokens.get(index)->getType() == Grammar::EXTERN;
    if (reading.tokens.get(index)->getType() == Grammar::NAME)
      return isOneOf(textAt(index + 1), "= += -= *= '") ||
             (brackets <= 0 && (textAt(index + 1) == ":" || endsValue(index - 1)));
    return isOneOf(text, statementWords) &&
           (text != "if" || (brackets <= 0 && !isOneOf(textAt(index - 1), "else =")));
  }

  /// Moves past the item that starts at `first` and fails at `found`.
  void skip(antlr4::Parser *parser, Token *first, Token *found, bool topLevel) {
    std::size_t start = first->getTokenIndex(), index = start;
    for (int braces = 0, brackets = 0; index + 1 < reading.tokens.size(); ++index) {
      std::string text = textAt(index);
      bool mayStop = !gaveUp && index > start && index >= found->getTokenIndex() && braces <= 0;
      if (mayStop &&
          (text == ";" || (text == "}" && !topLevel) || startsItem(index, topLevel, brackets)))
        break;
      braces += (text == "{") - (text == "}");
      brackets += isOneOf(text, "( [") - isOneOf(text, ") ]");
    }
    reading.lose(start, index, topLevel || gaveUp);
    while (textAt(index) == ";")
      ++index;
    parser->getTokenStream()->seek(index);
  }

  Reading &reading;
  bool bracesMatch = true;
  bool gaveUp = false;
  Token *failure = nullptr; ///< Set while the parser unwinds to an item.
};

} // namespace

std::shared_ptr<antlr4::ANTLRErrorStrategy> createRecovery(Reading &reading) {
  return std::make_shared<Recovery>(reading);
}

} // namespace fusion::frontend
