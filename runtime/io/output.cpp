#include "io/output.h"

#include "io/capture.h"
#include "io/relay.h"

#include <fmt/format.h>

namespace fusion {

using hdf5::Handle;

Output::Output(Domain &domain, Memory &memory, Lanes &lanes, std::string name, std::string path,
               Items<OutputItem> given, Storage storage)
    : name(std::move(name)), path(std::move(path)), domain(domain), memory(memory), lanes(lanes) {
  time_array.element = Element::real;
  step_array.element = Element::integer;
  time_array.layout = step_array.layout = replicated;
  items = {{domain, {"time", &time_array}, {}}, {domain, {"step", &step_array}, {}}};
  for (const OutputItem &item : given)
    items.emplace_back(domain, item, storage);
}

void Output::create(const std::string &draft, const Provenance &provenance) const {
  explained(fmt::format("cannot write '{}'", path), [&] {
    std::filesystem::create_directories(std::filesystem::path(draft).parent_path());
    create_output_file(draft, domain, provenance, items);
    if (is_capture(*this))
      describe_capture(draft);
  });
}

void Output::write(const std::function<void()> &action) {
  domain.communicator().on_root([&] { explained(fmt::format("cannot write '{}'", path), action); });
}

void Output::open() {
  for (const StoredItem &item : items)
    streams.push_back(make_stream(domain, memory, lanes, item));
  write([&] {
    file.emplace(path, OrderedFile::Use::append);
    file->publish();
  });
  for (const StoredItem &item : items)
    destinations.push_back({path, file ? &*file : nullptr,
                            file ? Handle(H5Dopen2(*file, item.name, H5P_DEFAULT)) : Handle()});
  is_open = true;
}

std::vector<Index> Output::examine() {
  std::vector<Index> steps;
  domain.communicator().on_root([&] {
    try {
      OrderedFile::recover(path);
      if (is_capture(*this))
        require_same_capture(path);
      steps = recorded_steps(path, domain, items);
    } catch (const FileFailure &cause) {
      throw Error(fmt::format("cannot go on with '{}': {}; move it away, and the run will begin a "
                              "new file",
                              path, cause.what()));
    }
  });
  relay::tell(domain.communicator(), steps);
  return steps;
}

/// The file is closed in between, so that HDF5 forgets the space that it has freed: a reader, or
/// the journal, may still refer to that.
void Output::resume(Index records, std::optional<Index> step, const Provenance &provenance) {
  write([&] {
    hdf5::WrittenFile old(path, OrderedFile::Use::revise);
    old.publish();
    old.bytes.secure();
    for (const StoredItem &item : items)
      set_records(Handle(H5Dopen2(old, item.name, H5P_DEFAULT)), records);
    // A capture goes with the params of the job that made it.
    if (!is_capture(*this) || records == 0)
      write_provenance(old, provenance);
    old.close();
  });
  recorded = published = records;
  repeated_step = step;
  open();
  write([&] { file->bytes.secure(); });
}

void Output::record(Index step, double time, Items<const Array *> arrays) {
  if (step == repeated_step || (recorded > 0 && is_capture(*this)))
    return;
  time_array.origin = &time;
  step_array.origin = &step;
  is_torn = true;
  for (std::size_t i = 0; i < items.size(); ++i)
    streams[i]->add(destinations[i], recorded, i < 2 ? *items[i].array : *arrays.begin()[i - 2]);
  is_torn = false;
  ++recorded;
}

void Output::flush() {
  for (std::size_t i = 0; i < items.size(); ++i)
    streams[i]->flush(destinations[i], recorded);
}

void Output::publish() {
  if (std::exchange(published, recorded) == recorded)
    return;
  flush();
  write([&] { file->publish(); });
}

void Output::secure() {
  explained(fmt::format("cannot write '{}'", path), [&] { file->bytes.secure(); });
}

void Output::close() {
  if (!std::exchange(is_open, false))
    return;
  if (!is_torn)
    flush();
  write([&] {
    if (is_torn)
      file->bytes.give_up();
    destinations.clear();
    file->close();
  });
}

} // namespace fusion
