#include "io/output.h"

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
  explained(fmt::format("cannot write '{}'", path),
            [&] { create_output_file(draft, domain, provenance, items); });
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

Index Output::resume(OutputMark mark, const Provenance &provenance) {
  Seam found = {mark.step, 0, false, false};
  domain.communicator().on_root([&] {
    explained(fmt::format("cannot go on with '{}'", path), [&] {
      try {
        OrderedFile::recover(path);
        const std::vector<Index> steps = recorded_steps(path, domain, items);
        found.kept = std::min<Index>(mark.records,
                                     std::ranges::upper_bound(steps, mark.step) - steps.begin());
        found.has_step = found.kept > 0 && steps[found.kept - 1] == mark.step;
        found.may_have = found.kept < std::ssize(steps) && steps[found.kept] == mark.step;
      } catch (const FileFailure &cause) {
        throw FileFailure(
            fmt::format("{}; move it away, and the run will begin a new file", cause.what()));
      }
    });
  });
  relay::tell(domain.communicator(), found);
  seam = found;
  revision.emplace(provenance);
  return mark.records - found.kept;
}

/// The file is closed in between, so that HDF5 forgets the space that it has freed: a reader, or
/// the journal, may still refer to that.
void Output::cut(Index records) {
  if (seam->has_step || records > seam->kept)
    last_step = seam->step;
  seam.reset();
  write([&] {
    hdf5::WrittenFile old(path, OrderedFile::Use::revise);
    old.publish();
    old.bytes.secure();
    for (const StoredItem &item : items)
      set_records(Handle(H5Dopen2(old, item.name, H5P_DEFAULT)), records);
    write_provenance(old, *revision);
    old.close();
  });
  recorded = published = records;
  open();
  write([&] { file->bytes.secure(); });
}

void Output::settle() {
  if (seam)
    cut(seam->kept);
}

void Output::record(Index step, double time, Items<const Array *> arrays) {
  if (seam) {
    cut(seam->kept + (seam->may_have && step == seam->step));
    if (last_step == step)
      return;
  }
  time_array.origin = &time;
  step_array.origin = &step;
  is_torn = true;
  for (std::size_t i = 0; i < items.size(); ++i)
    streams[i]->add(destinations[i], recorded, i < 2 ? *items[i].array : *arrays.begin()[i - 2]);
  is_torn = false;
  ++recorded;
  last_step = step;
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

OutputMark Output::mark(Index step, bool ends) const {
  return {step, recorded - (ends && last_step == step)};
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
