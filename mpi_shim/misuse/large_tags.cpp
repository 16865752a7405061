#include "mpi_shim/misuse/large_tags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {
namespace {

struct TagBoundAsked {};

struct FirstLargeTag {
  CallRecord call = currentCall().record;
  int tag = 0;
};

}  // namespace

void noteLargeTag(int tag) {
  if (findRankLocal<FirstLargeTag>() == nullptr && findRankLocal<TagBoundAsked>() == nullptr)
    rankLocal<FirstLargeTag>().tag = tag;
}

void noteTagBoundAsked() { rankLocal<TagBoundAsked>(); }

Bytes wordOnTagBound() {
  static constexpr std::array<std::byte, 1> kAsked{};
  return findRankLocal<TagBoundAsked>() != nullptr ? Bytes(kAsked) : Bytes();
}

void warnOfLargeTag(std::span<const Contribution> words) {
  const auto* first = findRankLocal<FirstLargeTag>();
  if (first == nullptr || !std::ranges::all_of(words, &Bytes::empty, &Contribution::data)) return;
  reportWarning({.code = "tag-not-portable",
                 .message = fmt::format("{} uses the tag {}, but MPI promises only tags up to {}",
                                        first->call.info->name, first->tag, check::kPortableTagBound),
                 .fix = "Put the number into the message and keep the tag small, or compare it with the "
                        "attribute MPI_TAG_UB from MPI_Comm_get_attr.",
                 .places = {placeOf(first->call, "the first such tag")}});
}

}  // namespace mpisim::shim
