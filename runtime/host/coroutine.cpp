#include "host/coroutine.h"

#include <sys/mman.h>
#include <utility>

namespace fusion::host {
namespace {

constexpr Index stack_bytes = 64 << 20;

/// `makecontext` passes no pointer.
thread_local Coroutine *resumed = nullptr;

} // namespace

Coroutine::Coroutine(std::function<void()> body) : body(std::move(body)) {
  stack.promise_only();
  getcontext(&inside);
  inside.uc_stack = {.ss_sp = stack.reserve(stack_bytes), .ss_flags = 0, .ss_size = stack_bytes};
  mprotect(inside.uc_stack.ss_sp, page_bytes(), PROT_NONE);
  inside.uc_link = &outside;
  makecontext(&inside, enter, 0);
}

void Coroutine::enter() {
  Coroutine &self = *resumed;
  try {
    self.body();
  } catch (...) {
    self.thrown = std::current_exception();
  }
  self.ended = true;
}

void Coroutine::resume() {
  resumed = this;
  swapcontext(&outside, &inside);
  if (thrown)
    std::rethrow_exception(std::exchange(thrown, nullptr));
}

void Coroutine::pause() { swapcontext(&inside, &outside); }

} // namespace fusion::host
