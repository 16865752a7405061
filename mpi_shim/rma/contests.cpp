#include "mpi_shim/rma/contests.hpp"

#include <algorithm>

namespace mpisim::shim {
namespace {

struct Piece {
  Range bytes;
  WindowAccess* access;
};

// The pieces overlap in a chain.
void markIfContested(std::span<const Piece> cluster) {
  const auto any = [&](auto test) {
    return std::ranges::any_of(cluster, [&](const Piece& piece) { return test(*piece.access); });
  };
  if (any([&](const WindowAccess& access) { return access.from != cluster[0].access->from; }) &&
      any([](const WindowAccess& access) { return access.writes(); }) &&
      any([](const WindowAccess& access) { return access.showsOrder(); })) {
    for (const Piece& piece : cluster) piece.access->contested = true;
  }
}

}  // namespace

void markContested(std::span<WindowAccess> accesses) {
  if (std::ranges::none_of(accesses, &WindowAccess::showsOrder)) return;
  std::vector<Piece> pieces;
  for (WindowAccess& access : accesses) {
    if (!access.valid || !access.isAtomic()) continue;
    forEachStripe(access.runs, reinterpret_cast<Address>(access.at), access.usedBytes(),
                  [&](const Stripe& stripe) {
                    stripe.forEachPiece([&](Range bytes) { pieces.push_back({bytes, &access}); });
                  });
  }
  std::ranges::sort(pieces, {}, [](const Piece& piece) { return piece.bytes.begin; });
  for (auto first = pieces.begin(), last = first; first != pieces.end(); first = last) {
    for (Address end = first->bytes.end; last != pieces.end() && last->bytes.begin < end; ++last)
      end = std::max(end, last->bytes.end);
    markIfContested({first, last});
  }
}

}  // namespace mpisim::shim
