#include "platforms/hostfile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "platforms/text.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace platform_text;

int saturatingSum(int first, int second) { return first + std::min(second, Hostfile::kUnlimited - first); }

// People type "name : 4" and "slots = 4" too.
std::string withoutBlanksAroundSigns(std::string_view line) {
  std::string tight;
  for (const std::string_view word : split(line, " \t")) {
    const auto isSign = [](char c) { return c == ':' || c == '='; };
    if (!tight.empty() && !isSign(tight.back()) && !isSign(word.front())) tight += ' ';
    tight += word;
  }
  return tight;
}

class HostfileReader {
 public:
  explicit HostfileReader(const std::string& path) { hostfile_.path = path; }

  void readLine(std::string_view line, int number) {
    const std::string tight = withoutBlanksAroundSigns(line.substr(0, line.find('#')));
    const std::vector<std::string_view> words = split(tight, " ");
    if (words.empty()) return;
    where_ = fmt::format("{}:{}", hostfile_.path, number);
    slots_ = mostRanks_ = 0;

    const std::size_t colon = words[0].find(':');
    if (colon != std::string_view::npos) slots_ = positiveCount(words[0].substr(colon + 1), where_);
    const std::string_view name = hostName(words[0].substr(0, colon));
    for (std::size_t i = 1; i < words.size(); ++i) readSetting(words[i]);
    if (slots_ == 0) slots_ = std::max(mostRanks_, 1);
    if (mostRanks_ > 0 && slots_ > mostRanks_) throw Refusal(where_ + ": slots is larger than max_slots");
    add(name, number);
  }

  Hostfile finish(std::vector<std::string>& remarks) {
    if (hostfile_.hosts.empty()) throw Refusal(fmt::format("the hostfile {} names no host", hostfile_.path));
    for (const std::string& key : ignored_)
      remarks.push_back(fmt::format("{}: {}= is ignored", hostfile_.path, key));
    return std::move(hostfile_);
  }

 private:
  std::string_view hostName(std::string_view word) const {
    const std::string_view name = word.substr(word.find('@') + 1);  // drops "user@", if any
    const auto isForeign = [](unsigned char c) {
      return c <= ' ' || std::string_view("=,;<>\"").find(c) != std::string_view::npos;
    };
    if (name.empty() || std::any_of(name.begin(), name.end(), isForeign)) {
      throw Refusal(fmt::format("{}: {} is not a host name; {}", where_, quoted(word), kForms));
    }
    return name;
  }

  void readSetting(std::string_view word) {
    const std::size_t sign = word.find('=');
    const std::string key = sign == std::string_view::npos ? "" : lowerCase(word.substr(0, sign));
    if (isOneOf(key, {"slots", "cpu", "count"})) {
      if (slots_ != 0) throw Refusal(where_ + ": the number of slots is given twice");
      slots_ = positiveCount(word.substr(sign + 1), where_);
    } else if (isOneOf(key, {"max_slots", "max-slots", "slots_max", "slots-max"})) {
      mostRanks_ = positiveCount(word.substr(sign + 1), where_);
    } else if (isOneOf(key, {"binding", "ifhn", "user", "username", "port"})) {
      ignored_.insert(key);
    } else {
      throw Refusal(fmt::format("{}: cannot make sense of {}; {}", where_, quoted(word), kForms));
    }
  }

  void add(std::string_view name, int line) {
    const auto [known, isNew] = indexOf_.try_emplace(lowerCase(name), hostfile_.hosts.size());
    if (isNew) hostfile_.hosts.push_back({.name = std::string(name), .line = line, .mostRanks = 0});
    Hostfile::Host& host = hostfile_.hosts[known->second];
    host.slots = saturatingSum(host.slots, slots_);
    host.mostRanks = saturatingSum(host.mostRanks, mostRanks_ > 0 ? mostRanks_ : Hostfile::kUnlimited);
    hostfile_.entries.push_back({known->second, slots_});
  }

  static constexpr std::string_view kForms = "write one host a line, as 'name', 'name:4' or 'name slots=4'";

  Hostfile hostfile_;
  std::unordered_map<std::string, int> indexOf_;
  std::set<std::string> ignored_;
  // Of the line being read; 0 where it does not say.
  std::string where_;
  int slots_ = 0;
  int mostRanks_ = 0;
};

}  // namespace

Hostfile parseHostfile(std::string_view text, const std::string& path, std::vector<std::string>& remarks) {
  HostfileReader reader(path);
  int number = 0;
  for (const std::string_view line : linesOf(text)) reader.readLine(line, ++number);
  return reader.finish(remarks);
}

Hostfile parseHostList(std::string_view list) {
  HostfileReader reader("--host");
  int number = 0;
  for (const std::string_view host : split(list, ",")) reader.readLine(host, ++number);
  std::vector<std::string> remarks;
  return reader.finish(remarks);
}

Hostfile chosenHosts(const Hostfile& hostfile, std::string_view list) {
  if (list.find(':') != std::string_view::npos) {
    throw Refusal("--host and " + hostfile.path +
                  " both give slots; with a hostfile, give --host only names");
  }
  std::unordered_map<std::string, const Hostfile::Host*> listed;
  for (const Hostfile::Host& host : hostfile.hosts) listed[lowerCase(host.name)] = &host;
  Hostfile chosen{.path = hostfile.path};
  for (const Hostfile::Host& wanted : parseHostList(list).hosts) {
    const auto host = listed.find(lowerCase(wanted.name));
    if (host == listed.end()) {
      throw Refusal(fmt::format("--host: {} has no host {}", hostfile.path, quoted(wanted.name)));
    }
    chosen.entries.push_back({static_cast<int>(chosen.hosts.size()), host->second->slots});
    chosen.hosts.push_back(*host->second);
  }
  return chosen;
}

}  // namespace mpisim
