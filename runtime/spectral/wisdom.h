// Keeps what FFTW has measured from one run to the next. The cache is optional: whatever goes wrong
// with it costs only the time to measure again.
#pragma once

#include <filesystem>
#include <string>

namespace fusion::spectral {

/// All that FFTW knows now, as text.
std::string current_wisdom();

class WisdomFile {
public:
  explicit WisdomFile(const std::string &name);

  /// Teaches FFTW the file, and gives its text; or nothing, if FFTW cannot use it.
  std::string load() const;
  /// Other runs see the old file or the new one, never a part.
  void save(const std::string &wisdom) const;

private:
  std::filesystem::path path; ///< Empty if the user has no cache.
};

} // namespace fusion::spectral
