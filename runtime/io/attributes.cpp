#include "io/attributes.h"

namespace fusion::hdf5 {
namespace {

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

/// Leaves `value` as it is unless there is an attribute of one element.
void read_single(hid_t object, Text name, hid_t type, void *value) {
  if (check(H5Aexists(object, name)) == 0)
    return;
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1)
    check(H5Aread(attribute, type, value));
}

} // namespace

Handle in_utf8(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_char_encoding(properties, H5T_CSET_UTF8));
  return properties;
}

void Attributes::set(Text name, const std::vector<double> &list) const {
  const hsize_t count = list.size();
  set(name, Element::real, {&count, 1}, list.data());
}

void Attributes::set(Text name, Text text) const {
  write(name, text_type(), {}, static_cast<const void *>(&text));
}

void Attributes::set(Text name, Element element, std::span<const hsize_t> shape,
                     const void *data) const {
  write(name, type_of(element), shape, data);
}

void Attributes::write(Text name, hid_t type, std::span<const hsize_t> shape,
                       const void *data) const {
  if (check(H5Aexists(object, name)) > 0)
    check(H5Adelete(object, name));
  const Handle attribute(H5Acreate2(object, name, type, make_space(shape),
                                    in_utf8(H5P_ATTRIBUTE_CREATE), H5P_DEFAULT));
  if (data)
    check(H5Awrite(attribute, type, data));
}

std::string Attributes::text(Text name) const {
  char *found = nullptr;
  read_single(object, name, text_type(), static_cast<void *>(&found));
  std::string text = found ? found : "";
  H5free_memory(found);
  return text;
}

Index Attributes::integer(Text name) const {
  Index value = 0;
  read_single(object, name, H5T_NATIVE_INT64, &value);
  return value;
}

} // namespace fusion::hdf5
