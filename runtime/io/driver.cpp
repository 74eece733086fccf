#include "io/driver.h"

namespace fusion::hdf5 {
namespace {

/// HDF5 sees only the first member.
struct Opened {
  H5FD_t base;
  OrderedFile *bytes;
};

OrderedFile &bytes_of(const H5FD_t *file) { return *reinterpret_cast<const Opened *>(file)->bytes; }

H5FD_class_t describe_driver() {
  H5FD_class_t driver = {};
#ifdef H5FD_CLASS_VERSION
  driver.version = H5FD_CLASS_VERSION;
  driver.value = H5_VFD_RESERVED;
#endif
  driver.name = "fusion";
  driver.maxaddr = std::numeric_limits<Index>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.fapl_size = sizeof(OrderedFile *);
  driver.open = [](const char *, unsigned, hid_t access, haddr_t) {
    return &(new Opened{{}, *static_cast<OrderedFile *const *>(H5Pget_driver_info(access))})->base;
  };
  driver.close = [](H5FD_t *file) {
    delete reinterpret_cast<Opened *>(file);
    return 0;
  };
  driver.get_eoa = [](const H5FD_t *file, H5FD_mem_t) -> haddr_t { return bytes_of(file).end; };
  driver.set_eoa = [](H5FD_t *file, H5FD_mem_t, haddr_t end) {
    bytes_of(file).end = static_cast<Index>(end);
    return 0;
  };
  driver.get_eof = [](const H5FD_t *file, H5FD_mem_t) -> haddr_t {
    return bytes_of(file).size_at_opening();
  };
  driver.read = [](H5FD_t *file, H5FD_mem_t, hid_t, haddr_t offset, size_t size, void *data) {
    bytes_of(file).read(static_cast<Index>(offset), {static_cast<std::byte *>(data), size});
    return 0;
  };
  driver.write = [](H5FD_t *file, H5FD_mem_t kind, hid_t, haddr_t offset, size_t size,
                    const void *data) {
    bytes_of(file).write(static_cast<Index>(offset), {static_cast<const std::byte *>(data), size},
                         kind == H5FD_MEM_DRAW);
    return 0;
  };
  return driver;
}

hid_t driver() {
  static const H5FD_class_t description = describe_driver();
  static const hid_t id = check(H5FDregister(&description));
  return id;
}

} // namespace

WrittenFile::WrittenFile(const std::string &path, OrderedFile::Use use) : bytes(path, use) {
  const Handle access = file_access();
  const OrderedFile *const pointer = &bytes;
  check(H5Pset_driver(access, driver(), static_cast<const void *>(&pointer)));
  // Each point is written once, so a cache of chunks would only take memory.
  check(H5Pset_cache(access, 0, 0, 0, 1));

  if (use == OrderedFile::Use::create) {
    check(H5Pset_alignment(access, piece_bytes, alignment));
    // This gives the root a header that allows attributes of more than 64 kB, such as long lists,
    // and yet keeps the oldest superblock.
    const Handle creation(H5Pcreate(H5P_FILE_CREATE));
    check(H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    file = Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
  } else {
    file = Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
  }
  check(H5Fset_libver_bounds(file, H5F_LIBVER_V110, H5F_LIBVER_V110));
}

void WrittenFile::publish() {
  check(H5Fflush(file, H5F_SCOPE_LOCAL));
  bytes.publish();
}

void WrittenFile::close() {
  file.close();
  bytes.finish();
}

} // namespace fusion::hdf5
