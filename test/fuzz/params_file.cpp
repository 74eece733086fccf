// Fuzzes the TOML file of `--params`.
#include "io/params_file.h"
#include "sample.h"

using namespace fusion;

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  Params params(sample.params);
  allow_usage_error([&] { apply_params_file(params, {data, size}, "run.toml"); });
  require_declared_types(params);
  return 0;
}
