// Making, describing and freeing windows.
#include "mpi_shim/rma/window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "mpi_shim/api/rma.hpp"
#include "mpi_shim/attributes/attributes.hpp"
#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/communicators/groups.hpp"
#include "mpi_shim/core/families.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// With more, no rank keeps the list, and targets alone check the bounds of accesses.
constexpr std::size_t kMostShapeRuns = 64;
constexpr std::size_t kCacheLine = 64;

struct Windows {
  std::vector<Window*> alive;
  bool callMayPoll = false;
};

// Whether a call does nothing that another rank could notice before the caller's epoch ends.
bool staysInEpoch(std::string_view call) {
  constexpr std::array kBeginnings{
      "MPI_Put",         "MPI_Get",          "MPI_Accumulate",       "MPI_Rput", "MPI_Rget",
      "MPI_Raccumulate", "MPI_Fetch_and_op", "MPI_Compare_and_swap", "MPI_Win_", "MPI_Type_",
      "MPI_Group_",      "MPI_Comm_rank",    "MPI_Comm_size",        "MPI_Aint_"};
  return std::ranges::any_of(kBeginnings, [&](const char* each) { return call.starts_with(each); });
}

void beginCall() {
  rankLocal<Windows>().callMayPoll = callMayPoll();
  const std::vector<Window*>& windows = rankLocal<Windows>().alive;
  for (Window* window : windows) window->own->logLoadsAndStores();
  for (Window* window : windows) {
    if (window->isCopied()) window->shared->publish();
  }
  const bool isNextToEpoch = std::ranges::any_of(
      windows, [](const Window* window) { return window->lazyOpening != Variation::None; });
  if (isNextToEpoch && !staysInEpoch(currentCallName())) noteLazyOpenings();
}

void logBuffer(const Buffer& buffer, MPI_Count bytes, Access access) {
  for (Window* window : rankLocal<Windows>().alive) {
    const std::vector<ResourceAccess> accesses =
        window->own->describeBuffer(buffer, bytes, access, currentOrigin());
    if (!accesses.empty()) port::access(accesses);
  }
}

// Waits for all ranks. Whether MPI_Win_lock_all takes every lock at once shows only against an exclusive
// lock.
void meetToFree(Window& window) {
  if (!port::exploring()) return synchronise(*window.comm);
  unsigned used = 0;
  for (const Contribution& each :
       combineAll(*window.comm, asBytes(window.locksUsed), Combiner::None, 0, CollectiveShape::Barrier)
           .contributions)
    used |= readAs<std::uint8_t>(each.data);
  if (used == (kUsedLockAll | kUsedExclusive)) port::machineHas(Variation::LockAllIsEager);
}

const char* closerOf(Epoch epoch) {
  switch (epoch) {
    case Epoch::Start:
      return "MPI_Win_complete";
    case Epoch::Locks:
      return "MPI_Win_unlock";
    case Epoch::LockAll:
      return "MPI_Win_unlock_all";
    default:
      return "MPI_Win_fence";
  }
}

void reportUnfinishedAccesses() {
  rankState().beforeCommunicating = nullptr;
  for (const Window* window : rankLocal<Windows>().alive) {
    if ((window->locksUsed & kUsedLockAll) != 0) port::machineHas(Variation::LockAllIsEager);
    if (window->outbox.empty()) continue;
    const Origin& access = window->outbox.firstPending();
    reportError({.code = "rma-synchronisation",
                 .message = fmt::format("the {} at {{@0}} was never completed, so it may never take effect",
                                        access.call()),
                 .fix = fmt::format("Close its epoch with {}.", closerOf(window->epoch)),
                 .places = {placeOf(port::rank(), access, "is still pending"), here()}});
  }
}

void checkMemory(const void* base, MPI_Aint size) {
  check::buffer({base, size, &predefinedType(MPI_BYTE)}, Access::Reads, "base");
  for (const Window* window : rankLocal<Windows>().alive) {
    if (size == 0 || !window->isCopied() || !window->shared->holds(base)) continue;
    port::refuse("`check` does not support a second window over the memory of a shared window. Use `run`.",
                 currentOrigin());
  }
}

Ref<Window> beginWindow(Communicator& comm, int flavor, WindowShape shape, MPI_Info info) {
  requireIntra(comm);
  if (shape.unit <= 0) {
    rejectArgument(MPI_ERR_DISP, fmt::format("disp_unit is {}, but it must be positive", shape.unit),
                   "Pass the size of one element, as in sizeof(int), or 1 to count in bytes.");
  }
  const std::size_t mostRuns = flavor == MPI_WIN_FLAVOR_SHARED ? comm.size() : kMostShapeRuns;
  const Bytes runs = combineAll(comm, asBytes(shape), Combiner::ListShapes, mostRuns).data;
  Ref<Window> window = new Window(copyOf(comm));
  for (std::size_t index = 0; index < runs.size() / sizeof(ShapeRun); ++index) {
    window->shapes.push_back(readAs<ShapeRun>(runs, index));
  }
  window->flavor = flavor;
  window->memory.shape = shape;
  window->memory.created = currentOrigin();
  window->hints = {{"no_locks", "false"},
                   {"accumulate_ordering", "rar,raw,war,waw"},
                   {"accumulate_ops", "same_op_no_op"},
                   {"mpi_accumulate_granularity", "0"},
                   {"same_size", "false"},
                   {"same_disp_unit", "false"}};
  if (flavor == MPI_WIN_FLAVOR_SHARED) window->hints.set("alloc_shared_noncontig", "false");
  window->hints.updateFrom(hintsOf(info));
  return window;
}

void watchOwnAccesses(Window& window) {
  window.own = std::make_unique<OwnAccesses>(window.log);
  if (window.shared) {
    window.own->watch(window.shared->base(), window.shared->size());
    window.shared->judgeCrossingsBy(*window.own);
  } else {
    window.own->watch(window.memory.base, window.memory.shape.size);
  }
  rankState().beforeCommunicating = beginCall;
  rankState().onBufferUsed = logBuffer;
}

MPI_Win finishWindow(Window& window, void* base) {
  window.memory.base = static_cast<std::byte*>(base);
  window.memory.variable = localVariableAt(base);
  window.unitAttribute = static_cast<int>(window.memory.shape.unit);
  window.target = std::make_unique<Target>(*window.comm, window.memory, window.log);
  rankLocal<Windows>().alive.push_back(&window);
  rankState().afterFinalize = reportUnfinishedAccesses;
  if (port::exploring()) watchOwnAccesses(window);

  const auto handle = publish<MPI_Win>(window);
  setPredefinedAttribute(window.handle, MPI_WIN_BASE, base);
  setPredefinedAttribute(window.handle, MPI_WIN_SIZE, &window.memory.shape.size);
  setPredefinedAttribute(window.handle, MPI_WIN_DISP_UNIT, &window.unitAttribute);
  setPredefinedAttribute(window.handle, MPI_WIN_CREATE_FLAVOR, &window.flavor);
  setPredefinedAttribute(window.handle, MPI_WIN_MODEL, &window.model);
  return handle;
}

void* requireAllocated(void* memory, MPI_Aint size) {
  if (memory == nullptr && size > 0) {
    rejectArgument(MPI_ERR_NO_MEM, fmt::format("there is not enough memory for a window of {} bytes", size),
                   "Check how the size is computed.");
  }
  return memory;
}

void* allocate(MPI_Aint size, MPI_Info info) {
  if (size == 0) return nullptr;
  const Hints hints = hintsOf(info);
  const std::string* wanted = hints.find("mpi_minimum_memory_alignment");
  void* memory = nullptr;
  const std::size_t alignment = wanted != nullptr ? std::strtoul(wanted->c_str(), nullptr, 10) : 0;
  return posix_memalign(&memory, std::max(alignment, kCacheLine), size) == 0 ? memory : nullptr;
}

// The bytes of a shared window that belong to the ranks before `rank`.
MPI_Aint bytesBefore(const Window& window, std::int64_t rank) {
  MPI_Aint bytes = 0;
  for (auto run = window.shapes.rbegin(); run != window.shapes.rend(); ++run) {
    if (run->firstRank >= rank) continue;
    bytes += (rank - run->firstRank) * run->shape.size;
    rank = run->firstRank;
  }
  return bytes;
}

void warnIfAcrossNodes(const Communicator& comm) {
  const int node = port::nodeOf(port::rank());
  for (int rank = 1; comm.rank == 0 && rank < comm.size(); ++rank) {
    if (port::nodeOf(comm.group.worldRank(rank)) == node) continue;
    return reportWarning(
        {.code = "shared-window-across-nodes",
         .message = fmt::format("ranks 0 and {} of this shared window are on different nodes, which a real "
                                "cluster does not allow",
                                rank),
         .fix = "Make the window on a communicator from MPI_Comm_split_type with MPI_COMM_TYPE_SHARED."});
  }
}

void requireDynamic(const Window& window) {
  if (window.memory.dynamic) return;
  rejectArgument(MPI_ERR_RMA_FLAVOR, "memory can only be attached to, or detached from, a dynamic window",
                 "Make the window with MPI_Win_create_dynamic.");
}

}  // namespace

Ref<Blob> listShapes(std::span<const Bytes> shapes, std::uint64_t mostRuns) {
  std::vector<ShapeRun> runs;
  for (std::size_t rank = 0; rank < shapes.size(); ++rank) {
    const auto shape = readAs<WindowShape>(shapes[rank]);
    if (runs.empty() || runs.back().shape != shape) runs.push_back({static_cast<std::int64_t>(rank), shape});
  }
  if (runs.size() > mostRuns) runs.clear();
  return Blob::copyOf(std::as_bytes(std::span(runs)));
}

const WindowShape* Window::shapeOf(int rank) const {
  if (shapes.empty() || memory.dynamic) return nullptr;
  const auto after = std::upper_bound(shapes.begin(), shapes.end(), rank,
                                      [](int value, const ShapeRun& run) { return value < run.firstRank; });
  return &std::prev(after)->shape;
}

void Window::openEpoch(Epoch opened) {
  epoch = opened;
  epochChanged = currentOrigin();
  if (opened == Epoch::None) lazyOpening = Variation::None;
  if (own) own->takeFirstWrite();
  heardSinceFence();
  heard = false;
}

bool Window::heardSinceFence() {
  if (!rankState().thorough) return true;
  if (std::exchange(rankState().heardFromOthers, false)) {
    for (Window* window : rankLocal<Windows>().alive) window->heard = true;
  }
  return heard;
}

std::span<Window* const> livingWindows() {
  const Windows* windows = findRankLocal<Windows>();
  return windows != nullptr ? windows->alive : std::span<Window* const>();
}

bool currentCallMayPoll() { return rankLocal<Windows>().callMayPoll; }

bool machineIs(Variation variation) {
  return port::exploring() && Engine::active->machineFor(Variation::None).variation == variation;
}

void noteLazyOpenings() {
  if (!port::exploring()) return;
  for (const Window* window : rankLocal<Windows>().alive) {
    if (window->lazyOpening != Variation::None) port::machineHas(window->lazyOpening);
  }
}

void Window::requireNoEpoch(Epoch allowed) const {
  if (epoch == allowed || epoch == Epoch::None || (epoch == Epoch::Fence && outbox.empty())) return;
  const Origin& opener = epoch == Epoch::Fence ? outbox.firstPending() : epochChanged;
  rejectSynchronisation(fmt::format("{} is called while the epoch of the {} at {{@1}} is still open",
                                    currentCallName(), opener.call()),
                        fmt::format("Close that epoch with {} first.", closerOf(epoch)), opener,
                        "its epoch is still open");
}

void Window::requireNotPosted() const {
  if (!completions) return;
  rejectSynchronisation(
      fmt::format("{} is called while the window is still exposed by the MPI_Win_post at {{@1}}",
                  currentCallName()),
      "Close that epoch with MPI_Win_wait first.", posted, "its epoch is still open");
}

void rejectSynchronisation(std::string message, std::string fix, const Origin& related, const char* label) {
  Mistake mistake{"rma-synchronisation", std::move(message), std::move(fix), {here()}};
  if (related.site != 0) mistake.places.push_back(placeOf(port::rank(), related, label));
  reject(MPI_ERR_RMA_SYNC, std::move(mistake));
}

void checkAssertion(int assertion, int allowed) {
  if ((assertion & ~allowed) == 0) return;
  rejectArgument(MPI_ERR_ASSERT,
                 fmt::format("assert is {}, which is not made of the MPI_MODE_ constants that {} takes",
                             assertion, currentCallName()),
                 "Pass 0, which is always right.");
}

void api::Win_create(void* base, MPI_Aint size, MPI_Count unit, MPI_Info info, Communicator& comm,
                     MPI_Win& win) {
  checkMemory(base, size);
  win = finishWindow(*beginWindow(comm, MPI_WIN_FLAVOR_CREATE, {size, unit}, info), base);
}

void api::Win_allocate(MPI_Aint size, MPI_Count unit, MPI_Info info, Communicator& comm, void*& base,
                       MPI_Win& win) {
  const Ref<Window> window = beginWindow(comm, MPI_WIN_FLAVOR_ALLOCATE, {size, unit}, info);
  base = requireAllocated(allocate(size, info), size);
  win = finishWindow(*window, base);
}

void api::Win_allocate_shared(MPI_Aint size, MPI_Count unit, MPI_Info info, Communicator& comm, void*& base,
                              MPI_Win& win) {
  const Ref<Window> window = beginWindow(comm, MPI_WIN_FLAVOR_SHARED, {size, unit}, info);
  warnIfAcrossNodes(comm);
  const MPI_Aint total = bytesBefore(*window, comm.size());
  window->shared = std::make_unique<SharedMemory>(*window->comm, total);
  requireAllocated(window->shared->base(), total);
  window->log.share(window->shared->base());
  base = window->shared->base() + bytesBefore(*window, comm.rank);
  win = finishWindow(*window, base);
}

void api::Win_create_dynamic(MPI_Info info, Communicator& comm, MPI_Win& win) {
  const Ref<Window> window = beginWindow(comm, MPI_WIN_FLAVOR_DYNAMIC, {}, info);
  window->memory.dynamic = true;
  win = finishWindow(*window, MPI_BOTTOM);
}

void api::Win_free(MPI_Win& win) {
  Window& window = windowOf(win);
  window.requireNoEpoch();
  window.requireNotPosted();
  const bool ownsMemory = window.flavor == MPI_WIN_FLAVOR_ALLOCATE;
  ownsMemory ? window.memory.requireAlive() : window.memory.checkAtFree();
  meetToFree(window);
  deleteAttributes(HandleKind::Win, window.handle);
  window.target.reset();
  window.own.reset();
  window.shared.reset();
  if (ownsMemory) std::free(window.memory.base);
  std::erase(rankLocal<Windows>().alive, &window);
  retire(window);
  win = MPI_WIN_NULL;
}

void api::Win_attach(MPI_Win win, void* base, MPI_Aint size) {
  requireDynamic(windowOf(win));
  checkMemory(base, size);
  windowOf(win).memory.attach(reinterpret_cast<Address>(base), size);
  if (const auto& own = windowOf(win).own) own->watch(base, size);
}

void api::Win_detach(MPI_Win win, const void* base) {
  requireDynamic(windowOf(win));
  windowOf(win).memory.detach(reinterpret_cast<Address>(base));
  if (const auto& own = windowOf(win).own) own->unwatch(base);
}

void api::Win_shared_query(MPI_Win win, int rank, MPI_Aint& size, MPI_Count& unit, void*& base) {
  const Window& window = windowOf(win);
  check::rank(rank, window.comm->size(), "rank");
  if (window.memory.dynamic) {
    rejectArgument(MPI_ERR_RMA_FLAVOR, "a dynamic window has no shared memory to query",
                   "Make the window with MPI_Win_allocate_shared.");
  }
  if (!window.shared) {
    const bool own = (rank == MPI_PROC_NULL ? 0 : rank) == window.comm->rank;
    size = own ? window.memory.shape.size : 0;
    unit = window.memory.shape.unit;
    base = own ? window.memory.base : nullptr;
    return;
  }
  if (rank == MPI_PROC_NULL) {
    const auto first = std::find_if(window.shapes.begin(), window.shapes.end(),
                                    [](const ShapeRun& run) { return run.shape.size > 0; });
    rank = first == window.shapes.end() ? 0 : static_cast<int>(first->firstRank);
  }
  size = window.shapeOf(rank)->size;
  unit = window.shapeOf(rank)->unit;
  base = window.shared->base() + bytesBefore(window, rank);
}

void api::Win_get_group(MPI_Win win, MPI_Group& group) { group = publishGroup(windowOf(win).comm->group); }

void api::Win_set_info(MPI_Win win, MPI_Info info) {
  synchronise(*windowOf(win).comm);
  windowOf(win).hints.updateFrom(hintsOf(info));
}

void api::Win_get_info(MPI_Win win, MPI_Info& info) { info = publishInfo(windowOf(win).hints); }

void api::Win_set_name(MPI_Win win, const char* name) { setName(valueOf(win), name); }

void api::Win_get_name(MPI_Win win, char* name, int& length) {
  length = copyString(nameOf(valueOf(win)), name, MPI_MAX_OBJECT_NAME);
}

}  // namespace mpisim::shim
