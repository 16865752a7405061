// What a program states across ranks.
#include "simcore/protocol/conditions.hpp"

#include <fmt/core.h>

#include <map>

#include "mpi_shim/core/entry.hpp"
#include "mpi_shim/threads/scheduler.hpp"
#include "simcore/protocol/port.hpp"

#pragma GCC visibility push(default)
#include "mpi_shim/skeleton/mpisim.h"
#pragma GCC visibility pop

namespace mpisim::shim {
namespace {

struct OpenSections {
  struct Visit {
    int depth = 0;
    bool exclusive = false;
  };
  std::map<int, Visit> byNumber;
};

// It begins as an MPI call does, as the rank may just have read a flag in a window.
struct SectionCall : Entry {
  SectionCall(const CallInfo& info, const void* frame) : Entry(info) {
    beginAnyTime(frame);
    threads::step({threads::Step::Kind::Mpi, nullptr, {info.name, call.record.site}});
    if (rankState().beforeCommunicating != nullptr) rankState().beforeCommunicating();
  }
};
constexpr CallInfo kEnterSection{"mpisim_enter", 0, ""};
constexpr CallInfo kShareSection{"mpisim_enter_shared", 0, ""};
constexpr CallInfo kLeaveSection{"mpisim_leave", 0, ""};

void completeVisit(int section) {
  const ResourceAccess visit = conditionAccess(kSectionAccess, port::rank(), section, 0);
  port::order({Ordering::Kind::Complete, visit.resource, visit.batch});
}

void enterSection(int section, bool exclusive) {
  OpenSections::Visit& visit = rankLocal<OpenSections>().byNumber[section];
  if (visit.depth++ > 0) {
    if (visit.exclusive || !exclusive) return;
    completeVisit(section);
  }
  visit.exclusive = exclusive;
  ResourceAccess access = conditionAccess(kSectionAccess, port::rank(), section, currentOrigin().site);
  access.writes = exclusive;
  port::access({&access, 1});
}

void leaveSection(int section) {
  auto& open = rankLocal<OpenSections>().byNumber;
  const auto visit = open.find(section);
  if (visit == open.end()) {
    return reportError({.code = "invalid-argument",
                        .message = fmt::format("mpisim_leave names section {}, which rank {} is not in",
                                               section, port::rank()),
                        .fix = "Pair each mpisim_leave with an earlier mpisim_enter of the same number."});
  }
  if (--visit->second.depth > 0) return;
  open.erase(visit);
  completeVisit(section);
}

}  // namespace

extern "C" {

// Only `check` follows all that puts ranks in order.
[[gnu::visibility("default")]] void mpisim_enter(int section) {
  if (!port::exploring()) return;
  const SectionCall entry(kEnterSection, __builtin_frame_address(0));
  enterSection(section, true);
}

[[gnu::visibility("default")]] void mpisim_enter_shared(int section) {
  if (!port::exploring()) return;
  const SectionCall entry(kShareSection, __builtin_frame_address(0));
  enterSection(section, false);
}

[[gnu::visibility("default")]] void mpisim_leave(int section) {
  if (!port::exploring()) return;
  const SectionCall entry(kLeaveSection, __builtin_frame_address(0));
  leaveSection(section);
}

[[gnu::visibility("default")]] void mpisim_agree(int topic, long long value) {
  const ResourceAccess access =
      agreementAccess(port::rank(), topic, value, reinterpret_cast<Address>(__builtin_return_address(0)));
  port::access({&access, 1});
}

}  // extern "C"
}  // namespace mpisim::shim
