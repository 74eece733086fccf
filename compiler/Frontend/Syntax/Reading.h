// What the parts of the parser share. Only they may include this file, which brings in ANTLR.
#pragma once

#include "Frontend/Syntax/Parse.h"

#include "FusionParser.h"

namespace fusion::frontend {

/// The reading of one file.
struct Reading {
  Place placeOf(const antlr4::Token *token) const {
    return {&file, static_cast<unsigned>(token->getLine()),
            static_cast<unsigned>(token->getCharPositionInLine() + 1)};
  }

  /// Records that the tokens from `first` up to `end` are left out.
  void lose(std::size_t first, std::size_t end, bool topLevel);

  const SourceFile &file;
  Diagnostics &diagnostics;
  Doubts &doubts;
  antlr4::TokenStream &tokens;
  const std::map<std::size_t, std::string> &comments; ///< By line, without the `#`.
};

/// An error strategy that gives up the innermost declaration, statement or entry, and no more.
std::shared_ptr<antlr4::ANTLRErrorStrategy> createRecovery(Reading &reading);

/// Turns ANTLR's tree into ours, and makes the checks that the grammar leaves out.
std::vector<ast::Declaration> buildTree(Reading &reading, grammar::FusionParser::SpecContext *spec);

} // namespace fusion::frontend
