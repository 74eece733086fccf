// How types, literals and names are spelt in C++.
#pragma once

#include "Dialect/Runtime/Runtime.h"

#include "llvm/ADT/StringMap.h"

namespace fusion::emit {

std::string spellType(Type type, bool inSingleLoop = false);

/// A bool, an `Index`, or a real that reads back as the same bits.
std::string spellNumber(Attribute number);

/// A string literal that holds exactly these bytes, whatever they are.
std::string spellText(StringRef text);

/// The variables of one function. Those named after the user's end in an underscore, which no
/// keyword, macro or name of the runtime does; the rest are numbered.
class Names {
public:
  /// The name comes from `hint`, if that is a `NameLoc`.
  const std::string &declare(Value value, Location hint);
  const std::string &declare(Value value) { return declare(value, value.getLoc()); }
  void alias(Value value, Value declared) { names[value] = std::string(names.at(declared)); }
  const std::string *find(Value value) const;

private:
  DenseMap<Value, std::string> names;
  llvm::StringSet<> taken;
  llvm::StringMap<unsigned> counts;
};

} // namespace fusion::emit
