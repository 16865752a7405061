#include "mpi_shim/misuse/fortran_call.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/fortran_arguments.hpp"
#include "mpi_shim/misuse/fortran_buffers.hpp"
#include "mpi_shim/variables/frame_walk.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/link/source_lines.hpp"
#include "simcore/protocol/port.hpp"
#include "support/text.hpp"

namespace mpisim::shim {
namespace {

// Sites that need no further look, each in the place that its address gives. Shared by all ranks.
constinit std::array<Address, 1024> settledSites{};

Place placeOfRoutine(const FortranRoutine& routine, Address site) {
  std::vector<Address> stack = this_rank::backtrace();
  // While a temporary is freed, the innermost of the user's frames is at that call.
  if (stack.empty()) stack.emplace_back();
  stack.front() = site;
  return {{port::rank()}, std::move(stack), routine.name};
}

[[noreturn]] void stopAtTemporary(const FortranRoutine& routine, Address site, std::size_t buffer) {
  const std::string& text = fortranSiteAt(site, routine).buffers.at(buffer).text;
  stopWithError(
      {.code = "buffer-released",
       .message = fmt::format("{} is given a temporary copy of {}, which is gone as soon as the call returns",
                              routine.name, text.empty() ? "its buffer" : fmt::format("'{}'", text)),
       .fix =
           "Copy the array section to or from a contiguous array that lasts until the call has completed. Or "
           "pass its first element, with a datatype such as MPI_Type_vector that describes the gaps.",
       .places = {placeOfRoutine(routine, site)},
       .notes = {
           "The compiler passes a copy of an array section with gaps, such as a row of a matrix, and of an "
           "expression. Only a blocking call is over before the copy is."}});
}

bool isInFrameOf(Address site, const void* pointer) {
  const EngineScope engine;
  const std::optional<StackFrame> frame = frameResumingAt(site);
  return frame && Range{frame->stackPointer, frame->frameAddress}.contains(pointer);
}

// Returns whether the site is settled.
[[gnu::noinline]] bool review(const FortranRoutine& routine, Address site,
                              const FortranCall::Buffers& buffers) {
  const FortranSite& written = fortranSiteAt(site, routine);
  if (written.mistake) {
    Mistake mistake = *written.mistake;
    mistake.places = {placeOfRoutine(routine, site)};
    if (!written.isHarmless) stopWithError(std::move(mistake));
    port::exploring() ? reportError(std::move(mistake)) : reportWarning(std::move(mistake));
    return !port::exploring();
  }
  bool settled = true;
  for (std::size_t i = 0; routine.keepsBuffers && i < buffers.size(); ++i) {
    if (!written.buffers.at(i).hasGaps) continue;
    // Optimised code keeps a small copy on the stack, where no `free` gives it away.
    if (isInFrameOf(site, buffers.at(i))) stopAtTemporary(routine, site, i);
    settled = false;
  }
  return settled;
}

bool checksThoroughly() { return this_rank::mpiState != nullptr && rankState().thorough; }

}  // namespace

FortranCall::FortranCall(const FortranRoutine& routine, const void* frame, const Buffers& buffers)
    : routine_(routine), site_(static_cast<const Frame*>(frame)->returnAddress), buffers_(buffers) {
  justLent.routine = nullptr;
  Address& settled = settledSites[site_ % settledSites.size()];
  if (settled != site_ && review(routine, site_, buffers)) settled = site_;
  if (buffers.front() != nullptr && checksThoroughly())
    rankLocal<FortranBuffers>() = {&routine, site_, buffers};
  mpisim_call_from(frame);
}

FortranCall::~FortranCall() {
  if (routine_.keepsBuffers) justLent = {&routine_, site_, buffers_};
  if (buffers_.front() != nullptr && checksThoroughly()) rankLocal<FortranBuffers>() = {};
}

void checkNotTemporary(const void* block, const void* freedBy) {
  const auto lent = std::ranges::find(justLent.addresses, block);
  if (lent == justLent.addresses.end()) return;
  {
    const EngineScope engine;
    const FileAndLine& call = sourceLineOf(this_rank::siteFor(justLent.site));
    const FileAndLine& freeing = sourceLineOf(this_rank::siteFor(reinterpret_cast<Address>(freedBy)));
    if (call.line == 0 || call.line != freeing.line || call.file != freeing.file) return;
  }
  stopAtTemporary(*std::exchange(justLent.routine, nullptr), justLent.site,
                  lent - justLent.addresses.begin());
}

std::optional<DeclaredVariable> fortranBufferAt(const void* address, std::string_view datatype) {
  const FortranBuffers* passed = findRankLocal<FortranBuffers>();
  if (passed == nullptr || this_rank::siteFor(passed->site) != currentOrigin().site) return std::nullopt;
  const auto found = std::ranges::find(passed->addresses, address);
  if (found == passed->addresses.end()) return std::nullopt;
  const FortranSite& written = fortranSiteAt(passed->site, *passed->routine);
  const WrittenArgument& argument = written.buffers.at(found - passed->addresses.begin());
  // An old routine that takes its datatype from its caller declares its buffer as any type at all.
  const bool namesDatatype =
      std::ranges::count(written.arguments, lowerCase(datatype), &WrittenArgument::text) > 0;
  if (argument.size == 0 || (argument.isDummy && !namesDatatype)) return std::nullopt;
  return DeclaredVariable{
      .name = argument.text, .scalar = {argument.kind, argument.size, argument.typeName}, .uniform = true};
}

}  // namespace mpisim::shim
