#include "io/checkpoint_manifest.h"

#include "io/file.h"

#include <nlohmann/json.hpp>

namespace fusion {

using Json = nlohmann::json;

NLOHMANN_JSON_SERIALIZE_ENUM(Element,
                             {{Element::boolean, type_word(Element::boolean)},
                              {Element::integer, type_word(Element::integer)},
                              {Element::real, type_word(Element::real)},
                              {Element::complex, type_word(Element::complex)},
                              {Element::single, type_word(Element::single)},
                              {Element::single_complex, type_word(Element::single_complex)}})

/// A piece is never empty, so its box ends at the first empty interval.
void to_json(Json &json, const Box &box) {
  for (int dim = 0; dim < max_rank && !box[dim].empty(); ++dim)
    json.push_back({box[dim].begin, box[dim].end});
}

void from_json(const Json &json, Box &box) {
  box = {};
  for (int dim = 0; dim < max_rank && dim < std::ssize(json); ++dim)
    box[dim] = {json.at(dim).at(0), json.at(dim).at(1)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest::Piece, node, offset, box)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest::Field, name, element, axes, shape, pieces, words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest::Axis, kind, size, first, last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest::Span, node, offset, bytes, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, step, spec, params, changes, axes, fields, spans,
                                   records, tuning)

const Manifest::Field *Manifest::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

bool is_clock(std::string_view name) { return name.find('.') != std::string_view::npos; }

Text type_word(Element element) {
  constexpr Text words[] = {
      "bool", "int", "real", "complex", "single-precision real", "single-precision complex"};
  return words[static_cast<int>(element)];
}

std::string to_json_text(const Manifest &manifest) {
  return Json(manifest).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Manifest parse_manifest(const std::string &text) {
  try {
    return Json::parse(text);
  } catch (const Json::exception &) {
    throw FileFailure("it has no valid manifest");
  }
}

} // namespace fusion
