// A function that can stop half way, and go on later, on the thread of its caller.
#pragma once

#include "core/memory.h"

#include <exception>
#include <functional>
#include <ucontext.h>

namespace fusion::host {

class Coroutine {
public:
  explicit Coroutine(std::function<void()> body);
  Coroutine(const Coroutine &) = delete;
  Coroutine &operator=(const Coroutine &) = delete;
  ~Coroutine() = default;

  /// Runs the body until it pauses or ends, and throws what that throws.
  void resume();
  /// For the body.
  void pause();
  bool has_ended() const { return ended; }

private:
  static void enter();

  std::function<void()> body;
  Memory stack;
  ucontext_t inside{}, outside{};
  std::exception_ptr thrown;
  bool ended = false;
};

} // namespace fusion::host
