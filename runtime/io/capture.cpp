#include "io/capture.h"

#include "fusion/capture.h"
#include "io/attributes.h"

#include <fmt/format.h>

namespace fusion {

static constexpr Text description_name = "fusion.capture";

bool is_capture(const Output &output) { return output.name.starts_with("capture/"); }

void describe_capture(const std::string &path) {
  const hdf5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, hdf5::file_access()));
  hdf5::Attributes(file).set(description_name, capture_description);
  hdf5::check(H5Fflush(file, H5F_SCOPE_LOCAL));
}

void require_same_capture(const std::string &path) {
  const hdf5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
  if (hdf5::Attributes(file).text(description_name) != capture_description)
    throw FileFailure("it is the capture of another statement, step or spec");
}

void report_capture(const std::deque<Output> &outputs) {
  const auto filled = std::ranges::find_if(
      outputs, [](const Output &output) { return is_capture(output) && output.records() > 0; });
  if (filled != outputs.end())
    fmt::print(stderr, "the capture is in '{}'\n",
               std::filesystem::path(filled->path).parent_path().string());
  else if (std::ranges::any_of(outputs, is_capture))
    fmt::print(stderr, "warning: nothing was captured: the statement never ran, or not in the "
                       "steps or as often as asked\n");
}

} // namespace fusion
