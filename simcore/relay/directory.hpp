// Answers what ranks in other processes look up, and keeps the names that they share for their code.
#pragma once

#include <map>

#include "simcore/job/job.hpp"
#include "simcore/relay/protocol.hpp"

namespace mpisim::relay {

// Thrown through the engine.
struct StartAgain {
  Hosting hosting;
};

class Directory final : public LookupService {
 public:
  std::vector<RankId> membersOf(std::uint64_t group) override;
  std::string askCommand(std::string_view question) override;
  std::string readInput(std::uint64_t offset, std::uint64_t most) override;
  std::vector<Address> placeModules(const std::vector<Module>& modules, bool keepBiases) override;
  Address placeScriptLine(std::string_view file, const ScriptLine& line) override;
  bool refuseJob(std::string_view reason) override;
  bool lackMemory() override;
  bool needProcesses() override {
    return realChanges().canBeUndone() ? throw StartAgain{Hosting::Processes} : false;
  }
  bool noteChangeOfFiles(const FileChange& change) override { return realChanges().note(change); }
  bool noteListening() override { return hasListened_ = true; }
  bool hasListened() override { return hasListened_; }

 private:
  Module& moduleNamed(const std::string& path, Address bias, bool keepsBias);

  bool hasListened_ = false;
  // Outlasts the engine that defined them, as a rank may be taken through its past again.
  std::map<std::uint64_t, std::vector<RankId>> groups_;
  std::map<std::string, std::size_t, std::less<>> positions_;  // in command_link::modules()
  std::map<std::pair<Address, ScriptLine>, Address> lines_;
};

}  // namespace mpisim::relay
