#include "mpi_shim/libc/rank_variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "mpi_shim/libc/boot_memory.hpp"
#include "mpi_shim/libc/process.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::rank_variables {
namespace {

enum class Meaning : std::uint8_t { Rank, Size, RankOnNode, SizeOfNode };

struct Variable {
  const char* name;
  Meaning meaning;
};

constexpr std::array<Variable, 11> kVariables = {{
    {"PMI_RANK", Meaning::Rank},
    {"PMI_SIZE", Meaning::Size},
    {"MPI_LOCALRANKID", Meaning::RankOnNode},
    {"MPI_LOCALNRANKS", Meaning::SizeOfNode},
    {"PMIX_RANK", Meaning::Rank},
    {"OMPI_COMM_WORLD_RANK", Meaning::Rank},
    {"OMPI_COMM_WORLD_SIZE", Meaning::Size},
    {"OMPI_COMM_WORLD_LOCAL_RANK", Meaning::RankOnNode},
    {"OMPI_COMM_WORLD_LOCAL_SIZE", Meaning::SizeOfNode},
    {"OMPI_COMM_WORLD_NODE_RANK", Meaning::RankOnNode},
    {"OMPI_UNIVERSE_SIZE", Meaning::Size},
}};

int worldSize = 0;
bool programNamesEnviron = false;

struct NodeCensus {
  NodeCensus() {
    for (RankId rank = 0; rank < worldSize; ++rank) rankOnNode.push_back(sizeOfNode[port::nodeOf(rank)]++);
  }

  Machine machine = Engine::active->machineFor(Variation::None);
  std::vector<int> rankOnNode;
  std::unordered_map<int, int> sizeOfNode;
};

int valueOf(Meaning meaning) {
  if (meaning == Meaning::Rank) return this_rank::id();
  if (meaning == Meaning::Size) return worldSize;
  const EngineScope scope;
  static auto& census = *new NodeCensus;
  // `check` goes from one layout to another in one process.
  const Machine machine = Engine::active->machineFor(Variation::None);
  if (census.machine.variation != machine.variation || census.machine.version != machine.version) census = {};
  const int node = port::nodeOf(this_rank::id());
  return meaning == Meaning::RankOnNode ? census.rankOnNode[this_rank::id()] : census.sizeOfNode.at(node);
}

// NAME=value. It lasts as long as the rank.
char* entryFor(const Variable& variable) {
  std::vector<std::string>& texts = libc::process().rankVariables;
  texts.resize(kVariables.size());
  std::string& text = texts[&variable - kVariables.data()];
  if (text.empty()) {
    const int value = valueOf(variable.meaning);
    this_rank::scrub();
    text = std::string(variable.name) + '=' + std::to_string(value);
  }
  return text.data();
}

const Variable* madeOnDemand(std::string_view name) {
  if (!runningAsRank || this_rank::hasOwnProcess ||
      (libc::processIfAny() && libc::process().rankVariablesInEnviron))
    return nullptr;
  const auto* found = std::ranges::find(kVariables, name, &Variable::name);
  return found != kVariables.end() ? found : nullptr;
}

}  // namespace

void prepare(int ranks, const ProgramLayout& layout) {
  worldSize = ranks;
  // Those of a launcher that started mpisim are not the ranks'.
  for (const Variable& variable : kVariables) unsetenv(variable.name);
  programNamesEnviron = std::ranges::any_of(layout.files(), [](const LoadedFile& file) {
    using namespace std::string_view_literals;
    return !file.system && file.dynamicNames.find("environ\0"sv) != std::string_view::npos;
  });
}

void setInOwnProcess(int rankOnNode, int sizeOfNode) {
  const std::array values{this_rank::id(), port::worldSize(), rankOnNode, sizeOfNode};
  for (const Variable& variable : kVariables)
    setenv(variable.name, std::to_string(values.at(static_cast<int>(variable.meaning))).c_str(), 1);
}

void startRank() {
  if (programNamesEnviron) putIntoEnvironment();
}

void putIntoEnvironment() {
  if (std::exchange(libc::process().rankVariablesInEnviron, true)) return;
  static_assert(kVariables.size() <= libc::boot_memory::kSpareVariables);
  for (const Variable& variable : kVariables) {
    if (getenv(variable.name) != nullptr) continue;
    // putenv would move the list, to an address that depends on its length.
    char** end = addressMap().bootHeap.contains(environ) ? environ : nullptr;
    while (end != nullptr && *end != nullptr) ++end;
    if (end == nullptr) {
      putenv(entryFor(variable));
    } else {
      *end = entryFor(variable);
    }
  }
}

// Libraries call it before anything of mpisim's is set up, so it cannot look for the original.
MPISIM_INTERPOSE char* getenv(const char* name) noexcept {
  const std::string_view wanted = name;
  for (char** entry = environ; entry != nullptr && *entry != nullptr && !wanted.empty(); ++entry) {
    if (std::strncmp(*entry, name, wanted.size()) == 0 && (*entry)[wanted.size()] == '=') {
      return *entry + wanted.size() + 1;
    }
  }
  const Variable* variable = environ != nullptr ? madeOnDemand(wanted) : nullptr;
  return variable != nullptr ? entryFor(*variable) + wanted.size() + 1 : nullptr;
}

MPISIM_INTERPOSE char* secure_getenv(const char* name) noexcept { return getenv(name); }

MPISIM_INTERPOSE int unsetenv(const char* name) noexcept {
  static auto* const real = libc::original<int(const char*)>("unsetenv");
  if (madeOnDemand(name) != nullptr) putIntoEnvironment();
  return real(name);
}

}  // namespace mpisim::rank_variables
