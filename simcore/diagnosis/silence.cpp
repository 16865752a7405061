#include "simcore/diagnosis/silence.hpp"

#include <unordered_map>

#include "simcore/link/command_link.hpp"
#include "simcore/link/questions.hpp"

namespace mpisim {
namespace {

const FileAndLine& lineOf(Address returnAddress) {
  static auto& known = *new std::unordered_map<Address, FileAndLine>;
  const auto [place, isNew] = known.try_emplace(returnAddress);
  if (isNew) {
    const std::string reply = command_link::ask(wire::encode(Question{Topic::Line, returnAddress}));
    if (!reply.empty()) place->second = wire::decode<FileAndLine>(reply);
  }
  return place->second;
}

// "b.c", "./b.c" and "../a/b.c" all name /a/b.c.
bool namesFile(std::string_view given, const std::string& path) {
  while (given.starts_with("./") || given.starts_with("../")) given.remove_prefix(given.find('/') + 1);
  return path == given || path.ends_with("/" + std::string(given));
}

bool covers(const Silence& silence, const Place& place) {
  for (const Address address : place.stack) {
    const FileAndLine& where = lineOf(address);
    if (where.file.empty()) continue;
    return namesFile(silence.file, where.file) && (silence.line == 0 || silence.line == where.line);
  }
  return false;
}

}  // namespace

bool isSilenced(const std::vector<Silence>& silences, const Finding& finding) {
  for (const Silence& silence : silences) {
    if (silence.code != finding.code) continue;
    if (silence.file.empty()) return true;
    for (const Place& place : finding.places) {
      if (covers(silence, place)) return true;
    }
  }
  return false;
}

}  // namespace mpisim
