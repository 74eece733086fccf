#include "host/instance.h"

#include "core/error.h"
#include "core/text.h"

#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace fusion::host {
namespace {

/// The others concern a whole process.
constexpr Text known_options[] = {"--out",        "--overwrite", "--restart", "--checkpoint-every",
                                  "--stage",      "--params",    "--split",   "--prefer",
                                  "--exchange",   "--integrals", "--solver",  "--tile-kib",
                                  "--time-depth", "--petsc"};

bool mpi_is_running() {
  int has_started = 0, has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

template <class T>
void set_scalar(Array &array, T value) {
  with_part_type(array.element, [&]<class Real>(Real) {
    if (array.element == Element::boolean)
      *array.data<bool>() = value != 0;
    else if (array.element == Element::integer)
      *array.data<Index>() = static_cast<Index>(value);
    else
      *array.data<Real>() = static_cast<Real>(value);
  });
}

} // namespace

int Instance::guarded(const std::function<void()> &call) noexcept {
  const auto lose = [&](const std::string &why) {
    failure = why;
    is_lost = true;
  };
  try {
    if (failure.empty()) {
      call();
      return FUSION_OK;
    }
  } catch (const LoneError &error) {
    lose(error.what());
  } catch (const Error &error) {
    message = error.what() + (error.note.empty() ? "" : "\nnote: " + error.note);
    if (failure.empty())
      return FUSION_REFUSED;
    failure = message;
  } catch (const std::bad_alloc &) {
    lose("error: out of memory");
  } catch (const std::exception &error) {
    lose(fmt::format("error: internal error: {}", error.what()));
  }
  message = failure;
  return FUSION_FAILED;
}

void Instance::advance(const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    failure = error.what();
    throw;
  }
}

void Instance::join(const std::function<MPI_Comm()> &communicator) {
  advance([&] {
    if (!mpi_is_running())
      throw Error("MPI is not running; call MPI_Init before an instance is created");
    if (communicator() == MPI_COMM_NULL)
      throw Error("the communicator is MPI_COMM_NULL");
    ranks = std::make_shared<Communicator>(communicator());
    ranks->obey_environment();
    ranks->together([&] {
      if (const Text fault = processor_fault(library.demands, library.target))
        throw Error::from_line(fault, exit_failure);
    });
  });
}

Options Instance::options_for(const std::vector<std::string> &line) const {
  std::vector<Text> argv = {library.program.name};
  for (const std::string &word : line)
    argv.push_back(word.c_str());
  Options options = parse_command_line(library.program, static_cast<int>(argv.size()), argv.data());
  options.progress = ProgressStyle::none;
  options.petsc_options = petsc_words;
  if (std::ranges::count(line, "--out") == 0 && !options.takes_checkpoints())
    options.out.clear();
  return options;
}

void Instance::require_fresh(Text what) const {
  if (has_started)
    throw usage_error(fmt::format("{} once the run has started; create another instance", what));
}

void Instance::set_param(Text name, Text value) {
  require_fresh("a param cannot be set");
  const std::string setting = fmt::format("{}={}", name, value ? value : "");
  Params(library.program.params).set(setting);
  words.push_back(setting);
}

void Instance::set_option(Text option, Text value) {
  require_fresh("an option cannot be set");
  const std::vector<std::string> known(std::begin(known_options), std::end(known_options));
  if (std::ranges::count(known, option) == 0)
    throw usage_error(
        fmt::format("a library has no option '{}'{}", option, suggest(option, known)));
  if (option == known.back()) {
    for (const auto word : std::views::split(std::string_view(value ? value : ""), ' '))
      if (!word.empty())
        petsc_words.emplace_back(word.begin(), word.end());
    return;
  }
  std::vector<std::string> line = words;
  line.emplace_back(option);
  if (value && *value != '\0')
    line.emplace_back(value);
  options_for(line);
  words = line;
}

void Instance::start() {
  require_fresh("'start' cannot be called");
  std::string own = fusion::join(words, "\n"), first = own;
  ranks->broadcast(first, 0);
  if (ranks->most(own != first))
    throw usage_error("the ranks have set different params or options");
  has_started = true;
  advance([&] {
    run.emplace(library.program, options_for(words), ranks).host = this;
    program.emplace([this] { run->simulate(); }).resume();
  });
}

Fields &Instance::fields() {
  if (!lent)
    throw usage_error(has_started ? "the run has finished" : "call 'start' first");
  if (!mpi_is_running())
    throw usage_error("MPI has been finalised");
  return *lent;
}

void Instance::serve(Request wanted) {
  fields().agree();
  request = std::move(wanted);
  is_pending = true;
  advance([&] {
    program.value().resume();
    if (program->has_ended() && !request.is_done)
      throw Error(run->interruption);
  });
}

void Instance::step(Index count) {
  fields();
  if (count < 0)
    throw usage_error(fmt::format("cannot take {} steps", count));
  if (!library.has_steps)
    throw usage_error("the spec has no 'run', so it has no steps; call a pipeline");
  if (has_ended && count > 0)
    throw usage_error(fmt::format("the spec's 'run' has ended, at step {}", steps));
  serve({.pause = steps + std::min(count, std::numeric_limits<Index>::max() - steps)});
}

void Instance::call(Text pipeline, std::span<const double> given) {
  fields();
  std::vector<std::string> names;
  for (const PipelineInfo &info : library.pipelines)
    names.emplace_back(info.name);
  const Index number = std::ranges::find(names, normalised(pipeline)) - names.begin();
  if (number == std::ssize(names))
    throw usage_error(
        fmt::format("there is no pipeline '{}'{}", pipeline, suggest(pipeline, names)));
  if (!library.pipelines.begin()[number].types)
    throw usage_error(fmt::format("'{}' cannot take numbers for its arguments; in the spec, call "
                                  "it from a pipeline that has none",
                                  pipeline));
  const std::string_view types = library.pipelines.begin()[number].types;
  if (given.size() != types.size())
    throw usage_error(fmt::format("'{}' takes {}, not {}", pipeline,
                                  counted(std::ssize(types), "argument"), given.size()));
  for (std::size_t i = 0; i < given.size(); ++i)
    if (types[i] == 'i' && (given[i] != std::trunc(given[i]) || std::abs(given[i]) >= 0x1p63))
      throw usage_error(fmt::format("argument {} of '{}' must be a whole number, not {}", i + 1,
                                    pipeline, given[i]));
  serve({.number = number + 1, .arguments = {given.begin(), given.end()}});
}

void Instance::finish() {
  if (lent)
    serve({.is_done = true});
  has_started = true;
  if (run)
    run->memory.bequeath(remains);
  program.reset();
  lent.reset();
  run.reset();
  if (is_whole())
    ranks.reset();
}

bool Instance::is_whole() const { return !is_lost && (!ranks || mpi_is_running()); }

void Instance::await(Index step, double now, Items<OutputItem> items) {
  steps = step;
  time = now;
  has_ended = *items.begin()->array->data<bool>();
  if (!lent)
    lent.emplace(run.value());
  lent->lend(std::span(items).subspan(1));
  if (!is_pending)
    program.value().pause();
}

bool Instance::restore(Array &array, std::string_view name) {
  if (!lent)
    return false;
  const auto follows = [&](std::string_view prefix) {
    return name.starts_with(prefix) && (name.remove_prefix(prefix.size()), true);
  };
  if (!follows("fusion."))
    lent->take(array, name);
  else if (follows("written."))
    set_scalar(array, lent->is_written(name));
  else if (follows("int.") || follows("real."))
    set_scalar(array, request.arguments[std::stoul(std::string(name))]);
  else if (name == "done")
    set_scalar(array, request.is_done);
  else if (name == "pause")
    set_scalar(array, request.pause);
  else if (name == "writes")
    set_scalar(array, run.value().writes_results());
  else if (std::exchange(is_pending, false))
    set_scalar(array, request.number);
  return true;
}

} // namespace fusion::host
