#include "simcore/relay/directory.hpp"

#include "simcore/link/command_link.hpp"
#include "simcore/ranks/address_space.hpp"
#include "support/refusal.hpp"

namespace mpisim::relay {

std::vector<RankId> Directory::membersOf(std::uint64_t group) {
  const auto [known, isNew] = groups_.try_emplace(group);
  if (isNew && Engine::active != nullptr) {
    const std::span<const RankId> members = Engine::active->groupList(group).members;
    known->second.assign(members.begin(), members.end());
  }
  return known->second;
}

std::string Directory::askCommand(std::string_view question) {
  if (question.size() > command_link::kLongestQuestion) rejectMessage();
  return command_link::ask(question);
}

std::string Directory::readInput(std::uint64_t offset, std::uint64_t most) {
  std::string input(std::min(most, kMiB), '\0');
  input.resize(command_link::readStandardInput(offset, std::as_writable_bytes(std::span(input))));
  return input;
}

Module& Directory::moduleNamed(const std::string& path, Address bias, bool keepsBias) {
  std::vector<Module>& modules = command_link::modules();
  const auto [position, isNew] = positions_.try_emplace(path, modules.size());
  if (isNew && modules.size() >= kMostSharedModules) throw Refusal("the ranks have loaded too many files");
  if (isNew) modules.push_back({path, keepsBias ? bias : sharedBiasOf(modules.size()) + bias});
  return modules[position->second];
}

std::vector<Address> Directory::placeModules(const std::vector<Module>& modules, bool keepBiases) {
  std::vector<Address> biases;
  biases.reserve(modules.size());
  for (const Module& module : modules)
    biases.push_back(moduleNamed(module.path, module.bias, keepBiases).bias);
  return biases;
}

Address Directory::placeScriptLine(std::string_view file, const ScriptLine& line) {
  Module& script = moduleNamed(std::string(file), 0, false);
  const auto [known, isNew] = lines_.try_emplace({script.bias, line}, script.siteOfLine(script.lines.size()));
  if (isNew) script.lines.push_back(line);
  return known->second;
}

bool Directory::refuseJob(std::string_view reason) { throw Refusal(std::string(reason)); }

bool Directory::lackMemory() { runOutOfMemory(); }

}  // namespace mpisim::relay
