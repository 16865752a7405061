#include "simcore/diagnosis/debugger.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "simcore/base/engine_scope.hpp"
#include "simcore/protocol/engine.hpp"

extern "C" {
[[gnu::visibility("default")]] int mpisim_rank_count = 0;
[[gnu::visibility("default")]] void mpisim_list_ranks();
// Return addresses, innermost first, ending in 0.
[[gnu::visibility("default")]] const mpisim::Address* mpisim_rank_stack(int rank);
}

namespace mpisim {
namespace {

const std::function<Scene()>* viewed = nullptr;

}  // namespace

void showFault(RankId rank) {
  mpisim_current_rank = rank;
  Engine::active->reply.interruption = Reply::Interruption::LastLook;
  (*viewed)().host.resume(rank);
}

DebuggerView::DebuggerView(std::function<Scene()> scene, int ranks) : scene_(std::move(scene)) {
  viewed = &scene_;
  mpisim_rank_count = ranks;
}

DebuggerView::~DebuggerView() { viewed = nullptr; }

}  // namespace mpisim

void mpisim_list_ranks() {
  using namespace mpisim;
  const EngineScope engine;
  for (RankId rank = 0; viewed != nullptr && rank < mpisim_rank_count; ++rank) {
    const RankStatus status = (*viewed)().statusOf(rank);
    const bool inCall = !status.ended && status.origin.site != 0;
    const std::string where = rank == mpisim_current_rank ? "is the current rank"
                              : status.ended              ? "has ended"
                              : inCall                    ? fmt::format("in {}: {}", status.origin.call(),
                                                                        describeStatus((*viewed)().world, rank, status))
                                                          : "is not in an MPI call";
    const std::string line = fmt::format("rank {} {}\n", rank, where);
    if (::write(STDOUT_FILENO, line.data(), line.size()) < 0) return;
  }
}

const mpisim::Address* mpisim_rank_stack(int rank) {
  using namespace mpisim;
  const EngineScope engine;
  static std::vector<Address>& stack = *new std::vector<Address>;
  stack.clear();
  if (viewed != nullptr && rank >= 0 && rank < mpisim_rank_count && rank != mpisim_current_rank &&
      !(*viewed)().statusOf(rank).ended) {
    (*viewed)().load(rank);
    stack = (*viewed)().host.backtrace(rank);
  }
  stack.push_back(0);
  return stack.data();
}
