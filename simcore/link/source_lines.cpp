#include "simcore/link/source_lines.hpp"

#include <unordered_map>

#include "simcore/link/command_link.hpp"

namespace mpisim {

const FileAndLine& sourceLineOf(Address returnAddress) {
  static auto& known = *new std::unordered_map<Address, FileAndLine>;
  const auto [place, isNew] = known.try_emplace(returnAddress);
  if (isNew) {
    const std::string reply = command_link::ask(wire::encode(Question{Topic::Line, returnAddress}));
    if (!reply.empty()) place->second = wire::decode<FileAndLine>(reply);
  }
  return place->second;
}

}  // namespace mpisim
