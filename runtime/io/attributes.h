// The attributes of an HDF5 object.
#pragma once

#include "core/params.h"
#include "io/hdf5.h"

namespace fusion::hdf5 {

/// Setting an attribute replaces any of that name.
class Attributes {
public:
  explicit Attributes(hid_t object) : object(object) {}

  void set(Text name, bool value) const { set(name, Element::boolean, {}, &value); }
  void set(Text name, Index value) const { set(name, Element::integer, {}, &value); }
  void set(Text name, double value) const { set(name, Element::real, {}, &value); }
  void set(Text name, const std::vector<double> &list) const;
  void set(Text name, const std::string &text) const { set(name, text.c_str()); }
  void set(Text name, Text text) const;

  /// Empty or 0 if there is no such attribute.
  std::string text(Text name) const;
  Index integer(Text name) const;

private:
  void set(Text name, Element element, std::span<const hsize_t> shape, const void *data) const;
  void write(Text name, hid_t type, std::span<const hsize_t> shape, const void *data) const;

  hid_t object;
};

/// Properties of a link or an attribute whose name may be in any script.
Handle in_utf8(hid_t property_class);

} // namespace fusion::hdf5
