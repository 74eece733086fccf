// One run of a library. The program runs as a coroutine, and pauses wherever it awaits its host.
#pragma once

#include "fusion/host.h"
#include "host/coroutine.h"
#include "host/fields.h"

namespace fusion::host {

/// A call that is wrong throws a usage error, and changes nothing.
class Instance final : public Host {
public:
  explicit Instance(const Library &library) : library(library) {}

  /// Runs a call of the host's, and turns what it throws into a status and a message.
  int guarded(const std::function<void()> &call) noexcept;

  void join(const std::function<MPI_Comm()> &communicator);
  void set_param(Text name, Text value);
  void set_option(Text option, Text value);
  void start();
  void step(Index count);
  void call(Text pipeline, std::span<const double> given);
  /// Throws unless the run has started, and has not finished.
  Fields &fields();
  void finish();
  /// Whether it may be deleted: its ranks can all still take part in that.
  bool is_whole() const;

  std::string message;
  Index steps = 0;
  double time = 0;
  bool has_ended = false;

private:
  /// The requests are those of `compiler/Frontend/Program/Service.cpp`.
  struct Request {
    Index number = 0; ///< Of a pipeline, from 1; or 0 for steps.
    Index pause = 0;
    std::vector<double> arguments = {};
    bool is_done = false;
  };

  void await(Index step, double now, Items<OutputItem> items) override;
  bool restore(Array &array, std::string_view name) override;
  bool revisits(Index step) override { return std::exchange(last_visit, step) == step; }

  Options options_for(const std::vector<std::string> &line) const;
  void require_fresh(Text what) const;
  void serve(Request wanted);
  /// Whatever goes wrong in here ends the run.
  void advance(const std::function<void()> &action);

  const Library &library;
  std::shared_ptr<Communicator> ranks;
  std::vector<std::string> words, petsc_words;
  Memory remains; ///< Views stay good memory after the run has finished.
  std::optional<Run> run;
  std::optional<Fields> lent;
  std::optional<Coroutine> program;
  Request request;
  bool is_pending = false; ///< The program has yet to ask for the request.
  bool has_started = false, is_lost = false;
  Index last_visit = -1;
  std::string failure; ///< Why the run cannot go on, if it has failed.
};

} // namespace fusion::host
