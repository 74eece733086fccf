// The entry point of a stand-alone program.
#pragma once

#include "fusion/context.h"

namespace fusion {

enum class ParamType : std::uint8_t { boolean, integer, real, text, list };

struct ParamInfo {
  Text name;
  ParamType type;
  Text spelling; ///< The default, as the spec writes it.
  Text comment;
  bool fixed; ///< Set when compiling, so the user may not set it.
};

/// In bytes, or 0 to ask the system.
struct Caches {
  Index second; ///< A core's own.
  Index last;   ///< A core's part of the last one.
};

struct Program {
  Text name;        ///< The spec's file name, without folder and ending.
  Text description; ///< The comment that opens the spec.
  Text source;
  Text compiler_version;
  Items<ParamInfo> params;
  void (*simulate)(Context &);
  /// Its branches, loops or filters may depend on arrays, so a plan that skips some is unsure.
  bool steered_by_arrays = true;
  /// Its results must have the same bits on any ranks, threads and split.
  bool reproducible = false;
  bool single = false; ///< Its fields are in single precision.
  Caches caches = {};  ///< Those of its target.
};

/// Starts MPI, reads the command line, runs the program and reports. Gives the exit status.
int run_main(const Program &program, int argc, char **argv);

} // namespace fusion
