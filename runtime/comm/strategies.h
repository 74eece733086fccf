// The five ways of moving one round of a timetable.
#pragma once

#include "comm/lanes.h"
#include "comm/timetable.h"
#include "core/exchange_kind.h"

namespace fusion {

/// What one run of an exchange works on.
struct Passage {
  View target, source;
  Lane *lane = nullptr;
};

/// Its calls are collective. A round that is begun is ended before the next begins.
class Strategy {
public:
  virtual ~Strategy() = default;

  virtual void begin(std::size_t round, const Passage &passage) = 0;
  virtual void end(std::size_t round, const Passage &passage) = 0;
};

/// Later passages have the strides of `sample`. The strategy refers to the timetable.
std::unique_ptr<Strategy> make_strategy(ExchangeKind kind, Communicator &ranks,
                                        const Timetable &timetable, const Passage &sample);

} // namespace fusion
