// A home for things that ranks must destroy together.
#pragma once

#include <deque>

namespace fusion {

/// Destroys its elements in the order in which they were made, so ranks that made some together
/// meet again at each. A plain deque's order depends on its length, which may differ between ranks.
template <class T>
class InOrder : public std::deque<T> {
public:
  InOrder() = default;
  InOrder(const InOrder &) = delete;
  InOrder &operator=(const InOrder &) = delete;
  ~InOrder() {
    while (!this->empty())
      this->pop_front();
  }
};

} // namespace fusion
