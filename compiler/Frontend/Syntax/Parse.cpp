// Runs ANTLR's lexer and parser, and guards them from text that they cannot take.
#include "Frontend/Syntax/Reading.h"

#include "FusionLexer.h"

namespace fusion::frontend {
namespace {

using grammar::FusionLexer;
using grammar::FusionParser;

/// Normalises names, and sets comments aside.
class Lexer : public FusionLexer {
public:
  using FusionLexer::FusionLexer;

  std::unique_ptr<antlr4::Token> nextToken() override {
    std::unique_ptr<antlr4::Token> token = FusionLexer::nextToken();
    for (; token->getType() == COMMENT; token = FusionLexer::nextToken())
      comments[token->getLine()] = token->getText().substr(1);
    if (token->getType() == NAME)
      normalise(dynamic_cast<antlr4::WritableToken &>(*token));
    return token;
  }

  std::map<std::size_t, std::string> comments;

private:
  void normalise(antlr4::WritableToken &token) const {
    std::string written = token.getText(), name = normalised(written);
    if (findNonLetter(written))
      return token.setType(STRAY);
    if (name == written)
      return;
    token.setText(name);
    for (std::size_t type = 1; type <= getVocabulary().getMaxTokenType(); ++type)
      if (getVocabulary().getLiteralName(type) == quote(name))
        token.setType(type);
  }
};

void markExterns(antlr4::CommonTokenStream &tokens) {
  for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
    antlr4::Token *token = tokens.get(index), *next = tokens.get(index + 1);
    if (token->getType() == FusionLexer::NAME && token->getText() == "extern" &&
        next->getType() == FusionLexer::NAME && next->getLine() == token->getLine())
      dynamic_cast<antlr4::WritableToken &>(*token).setType(FusionParser::EXTERN);
  }
}

/// A name or a text is copied for each of its uses, and an output's name must fit in a file's.
void refuseLongTokens(Reading &reading) {
  for (std::size_t index = 0; index < reading.tokens.size(); ++index) {
    antlr4::Token *token = reading.tokens.get(index);
    const bool isName = token->getType() == FusionLexer::NAME;
    const std::size_t most = isName ? 200 : 10'000, quotes = isName ? 0 : 2;
    if ((isName || token->getType() == FusionLexer::TEXT) &&
        token->getText().size() > most + quotes)
      reading.diagnostics.add({reading.placeOf(token),
                               tag::tooLarge,
                               std::string(isName ? "a name" : "a text") + " may have at most " +
                                   std::to_string(most) + " bytes",
                               {}});
  }
}

struct TooDeep {};

/// Stops the parser before its recursion, or that of the code that walks its tree, can exhaust the
/// stack. Counting rules covers every way to nest, with brackets or without.
class DepthLimit : public antlr4::tree::ParseTreeListener {
public:
  void enterEveryRule(antlr4::ParserRuleContext *) override {
    constexpr int limit = 6000; // a pair of parentheses takes 10, and a call 12
    if (++depth > limit)
      throw TooDeep();
  }
  void exitEveryRule(antlr4::ParserRuleContext *) override { --depth; }
  void visitTerminal(antlr4::tree::TerminalNode *) override {}
  void visitErrorNode(antlr4::tree::ErrorNode *) override {}

private:
  int depth = 0;
};

} // namespace

void Reading::lose(std::size_t first, std::size_t end, bool topLevel) {
  doubts.any = true;
  for (std::size_t index = first; index < end; ++index) {
    antlr4::Token *token = tokens.get(index);
    doubts.allNames |= token->getText() == "import";
    if (token->getType() != FusionLexer::NAME)
      continue;
    doubts.names.insert(token->getText());
    if (topLevel)
      doubts.rules.insert(token->getText());
  }
}

std::vector<ast::Declaration> parse(const SourceFile &file, Diagnostics &diagnostics,
                                    Doubts &doubts) {
  if (std::optional<Place> place = findBadByte(file)) {
    diagnostics.add(
        {*place, tag::encoding, "the file is not UTF-8 text", {"save it with the UTF-8 encoding"}});
    doubts.any = doubts.allNames = true;
    return {};
  }
  antlr4::ANTLRInputStream input(file.text);
  Lexer lexer(&input);
  antlr4::CommonTokenStream tokens(&lexer);
  tokens.fill();
  markExterns(tokens);
  Reading reading{file, diagnostics, doubts, tokens, lexer.comments};
  const std::size_t earlier = diagnostics.size();
  refuseLongTokens(reading);
  if (diagnostics.size() > earlier) {
    doubts.any = doubts.allNames = true;
    return {};
  }

  DepthLimit limit;
  FusionParser parser(&tokens);
  parser.removeErrorListeners();
  parser.addParseListener(&limit);
  parser.setErrorHandler(createRecovery(reading));
  // Two tokens decide every choice in the grammar, so full contexts would only cost time.
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  try {
    return buildTree(reading, parser.spec());
  } catch (const TooDeep &) {
    diagnostics.add({reading.placeOf(parser.getCurrentToken()),
                     tag::tooLarge,
                     "this is nested too deeply",
                     {"name some of its parts with 'let'"}});
    doubts.any = doubts.allNames = true;
    return {};
  }
}

} // namespace fusion::frontend
