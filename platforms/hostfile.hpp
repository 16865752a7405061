// Hostfiles as MPICH ("name:4") and Open MPI ("name slots=4 max_slots=8") spell them.
#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace mpisim {

struct Hostfile {
  static constexpr int kUnlimited = std::numeric_limits<int>::max();

  struct Host {
    std::string name;
    int line = 0;   // of its first mention
    int slots = 0;  // over all its mentions
    int mostRanks = kUnlimited;
  };
  struct Entry {
    int host = 0;
    int slots = 0;
  };

  std::string path;
  std::vector<Host> hosts;
  std::vector<Entry> entries;  // in the file's order; a host may come up again
};

// Throws Refusal. `path` is for messages.
Hostfile parseHostfile(std::string_view text, const std::string& path, std::vector<std::string>& remarks);
// Such as "a:2,b:2". Throws Refusal.
Hostfile parseHostList(std::string_view list);
// The hosts of the file that the list names, as Open MPI picks them. Throws Refusal.
Hostfile chosenHosts(const Hostfile& hostfile, std::string_view list);

}  // namespace mpisim
