// The process's part in an MPI job. Only a stand-alone program uses this.
#pragma once

#include "core/error.h"

namespace fusion {

/// Starts MPI and chooses the number of threads; ends MPI when it goes.
class Job {
public:
  Job(int &argc, char **&argv);
  Job(const Job &) = delete;
  Job &operator=(const Job &) = delete;
  ~Job();
};

/// Shows an error that other ranks know nothing of, and ends them all. Any thread may call it.
[[noreturn]] void abort_job(const Error &error);

} // namespace fusion
