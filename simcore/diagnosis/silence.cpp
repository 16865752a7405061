#include "simcore/diagnosis/silence.hpp"

#include "simcore/link/source_lines.hpp"

namespace mpisim {
namespace {

// "b.c", "./b.c" and "../a/b.c" all name /a/b.c.
bool namesFile(std::string_view given, const std::string& path) {
  while (given.starts_with("./") || given.starts_with("../")) given.remove_prefix(given.find('/') + 1);
  return path == given || path.ends_with("/" + std::string(given));
}

bool covers(const Silence& silence, const Place& place) {
  for (const Address address : place.stack) {
    const FileAndLine& where = sourceLineOf(address);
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
