// Changes a spec by swapping pieces of one kind. Changes of bytes seldom get past the parser.
#include <algorithm>
#include <cctype>
#include <random>
#include <string>
#include <string_view>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(char *data, std::size_t size, std::size_t most);

namespace {

using Text = std::string_view;

enum class Kind { word, callee, operand, sign, line };

constexpr Text extremes = " 0 (-1) 1 2 0.5 1i 1e308 1e-320 (0/0) 2147483648 4294967296 (2^62) true "
                          "9223372036854775807 (-9223372036854775807-1) ([]) ([1,2]) + - * / // % "
                          "^ == <";

bool isInWord(unsigned char byte) {
  return std::isalnum(byte) || byte == '_' || byte == '.' || byte > 127;
}
bool isInSign(char byte) { return Text("+-*/%^<>=!").find(byte) != Text::npos; }

/// Past any brackets that open at `end`.
std::size_t afterBrackets(Text text, std::size_t end) {
  for (int depth = 0; end < text.size(); ++end) {
    const bool opens = text[end] == '(' || text[end] == '[';
    if (depth == 0 && !opens)
      break;
    depth += opens - (text[end] == ')' || text[end] == ']');
  }
  return end;
}

std::vector<Text> piecesOf(Text text, Kind kind) {
  const auto belongs = [&](char byte) {
    if (kind == Kind::line)
      return byte != '\n';
    return kind == Kind::sign ? isInSign(byte) : isInWord(byte);
  };
  std::vector<Text> pieces;
  for (std::size_t start = 0, end = 0; start < text.size(); start = std::max(end, start + 1)) {
    for (end = start; end < text.size() && belongs(text[end]);)
      ++end;
    const std::size_t last = kind == Kind::operand ? afterBrackets(text, end) : end;
    const bool isCalled = text.substr(end).starts_with('(');
    const bool fits = kind == Kind::callee ? isCalled : kind != Kind::word || !isCalled;
    const Text piece = text.substr(start, last - start);
    // A line's first word is mostly a reserved one.
    if (fits && !piece.empty() && (kind == Kind::line || (start > 0 && text[start - 1] != '\n')))
      pieces.push_back(piece);
  }
  return pieces;
}

/// Puts a piece of `donor` in place of one of `text`'s, or for a line, perhaps before it.
void graft(std::string &text, Text donor, std::minstd_rand &random) {
  using enum Kind;
  constexpr Kind kinds[] = {word, callee, operand, operand, operand, sign, line};
  const Kind kind = kinds[random() % std::size(kinds)];
  const std::vector<Text> places = piecesOf(text, kind), pieces = piecesOf(donor, kind);
  if (places.empty() || pieces.size() < 2)
    return;
  const Text place = places[random() % places.size()];
  std::string piece(pieces[random() % pieces.size()]);
  if (kind == line && random() % 2)
    piece.append("\n").append(place);
  text.replace(place.data() - text.data(), place.size(), piece);
}

} // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(char *data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, most);
  const Text own(data, size);
  std::string text(own);
  for (auto count = 1 + random() % 3; count > 0; --count)
    graft(text, random() % 3 ? own : extremes, random);
  return text.copy(data, most);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const char *first, std::size_t firstSize,
                                                 const char *second, std::size_t secondSize,
                                                 char *result, std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(first, firstSize);
  graft(text, {second, secondSize}, random);
  return text.copy(result, most);
}

/// The linker puts this in place of libFuzzer's tracing of comparisons with 64-bit constants.
void ignoreComparison(std::uint64_t, std::uint64_t) asm("__wrap___sanitizer_cov_trace_const_cmp8");
void ignoreComparison(std::uint64_t, std::uint64_t) {}
