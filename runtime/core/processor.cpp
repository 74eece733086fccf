#include "fusion/processor.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#ifdef __aarch64__
#include <sys/auxv.h>
#include <sys/prctl.h>
#define FUSION_HAS(macro, name) {#name, (getauxval(AT_HWCAP) & HWCAP_##name) != 0},
#else
#define FUSION_HAS(macro, name) {name, __builtin_cpu_supports(name) != 0},
#endif

namespace fusion {

static std::string shortfall(const Demands &demands) {
  struct Extension {
    Text name;
    bool is_present;
  };
  std::string lacking;
  const bool *is_used = demands.extensions;
  for (const Extension &extension : Items<Extension>{FUSION_EXTENSIONS(FUSION_HAS)})
    if (*is_used++ && !extension.is_present)
      lacking.append(lacking.empty() ? "lacks " : ", ").append(extension.name);
#ifdef __aarch64__
  if (const int bits = 8 * (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK);
      lacking.empty() && demands.sve_bits > 0 && bits != demands.sve_bits)
    return "has SVE vectors of " + std::to_string(bits) + " bits, not " +
           std::to_string(demands.sve_bits);
#endif
  return lacking;
}

Text processor_fault(const Demands &demands, Text target) {
#ifdef __x86_64__
  __builtin_cpu_init();
#endif
  static std::string message;
  const std::string fault = shortfall(demands);
  message = std::string("error: this program was compiled for the target '") + target +
            "', but this processor " + fault +
            "\nnote: compile it on this machine, or with a --target that suits it";
  return fault.empty() ? nullptr : message.c_str();
}

void require_processor(const Demands &demands, Text target) {
  if (const Text fault = processor_fault(demands, target)) {
    std::fprintf(stderr, "%s\n", fault);
    std::_Exit(1);
  }
}

} // namespace fusion
