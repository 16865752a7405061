#include "mpi_shim/worker/line_prefixes.hpp"

namespace mpisim {

void LinePrefixes::print(RankId rank, int stream, std::string_view text) {
  const std::string& pattern = stream == STDERR_FILENO ? options_.errorPrefix : options_.outputPrefix;
  if (pattern.empty() || text.empty()) return output_.print(stream, text);
  const std::string prefix = expanded(pattern, rank);
  std::string marked;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size()) + 1);
    if (midLine_.at(stream) != rank) marked += prefix;
    marked += line;
    midLine_.at(stream) = line.ends_with('\n') ? kNobody : rank;
    text.remove_prefix(line.size());
  }
  output_.print(stream, marked);
}

std::string LinePrefixes::expanded(std::string_view pattern, RankId rank) const {
  const int node = hardware_ != nullptr ? hardware_->nodeOf(rank) : 0;
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char field = pattern[at] == '%' && at + 1 < pattern.size() ? pattern[++at] : '\0';
    if (field == 'r') {
      text += std::to_string(rank);
    } else if (field == 'p') {
      text += std::to_string(node);
    } else if (field == 'h') {
      text += hardware_ != nullptr ? hardware_->nodeName(node) : "node-0";
    } else {
      text += pattern[at];
    }
  }
  return text;
}

}  // namespace mpisim
