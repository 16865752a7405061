#include "mpi_shim/worker/rank_start.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/rank_variables.hpp"
#include "mpi_shim/worker/memory_limit.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/process/process_start.hpp"
#include "simcore/relay/walled_fibers.hpp"

namespace mpisim {
namespace {

using relay::LookupService;

relay::EngineLink* linkOut = nullptr;
relay::WalledFibers* walled = nullptr;

[[noreturn]] void runRank() {
  if (walled != nullptr && walled->exploring) walled->fetchFills();
  if (walled != nullptr) walled->fetchCore();
  rank_variables::startRank();
  libc::runProgram();
}

void sendTroublesToEngine(relay::EngineLink& link) {
  linkOut = &link;
  abandonJob = [](const char* reason) {
    (EngineScope(), linkOut->lookUp<&LookupService::refuseJob>(reason));
  };
  onOutOfMemory = [] { (EngineScope(), linkOut->lookUp<&LookupService::lackMemory>()); };
  libc::startAgainAsProcesses = [] { linkOut->lookUp<&LookupService::needProcesses>(); };
  libc::noteChangeOfFiles = [](const FileChange& change) {
    return linkOut->lookUp<&LookupService::noteChangeOfFiles>(change);
  };
}

[[noreturn]] void runWalledFibers(relay::Channel& channel, const ProgramStart& program) {
  const relay::Setup& setup = channel.setup;
  static const std::uint64_t kMemoryAllowed = setup.memoryLimit;
  machine::fixStackCanary();
  libc::mayNeedProcesses = setup.mayNeedProcesses;
  // The commands that these ranks run are not ranks.
  unsetenv(relay::kRankVariable);
  close(relay::kChannelDescriptor);
  const auto onTick = [] {
    if (memoryIsExhausted(kMemoryAllowed)) runOutOfMemory();
  };
  RankHost& host = startRanksAsFibers(program, {.ranks = setup.ranks,
                                                .exploring = setup.exploring,
                                                .spinLimit = setup.spinLimit,
                                                .onTick = onTick,
                                                .onEngineFault = [] {}});
  walled = new relay::WalledFibers(host, channel);
  sendTroublesToEngine(walled->link);
  libc::onReachingOutside = [] { walled->awaitEngine(); };
  walled->serve();
}

}  // namespace

RankHost& startRanksAsFibers(const ProgramStart& program, FiberHostOptions options) {
  const auto& layout = *new ProgramLayout;
  rank_variables::prepare(options.ranks, layout);
  options.bootMemory = libc::prepare(layout, program.main, program.arguments);
  options.rankMain = runRank;
  options.systemCall = libc::simulateSystemCall;
  options.onQuietFault = mpisim_fault;
  return startFiberHost(layout, options);
}

void joinEngine(const ProgramStart& program) {
  relay::Channel* channel = relay::Channel::map(relay::kChannelDescriptor);
  if (channel == nullptr) {
    constexpr std::string_view kMessage = "mpisim: a process of a rank has lost its way to the simulator\n";
    _exit(write(STDERR_FILENO, kMessage.data(), kMessage.size()) < 0 ? 1 : 2);
  }
  sendTroublesToEngine(*new relay::EngineLink(*channel));
  if (channel->setup.rank == relay::Setup::kAllRanks) runWalledFibers(*channel, program);

  const auto& layout = *new ProgramLayout;
  own_process::start(*channel, layout);
  sendTroublesToEngine(own_process::linkToEngine());
  libc::prepareOwnProcess(layout);
  runningAsRank = true;
  const relay::PlaceOnNode place = own_process::introduce();
  if (own_process::serialNumber() == 0) rank_variables::setInOwnProcess(place.rank, place.ranks);
  libc::startOwnProcess();
}

}  // namespace mpisim
