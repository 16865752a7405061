#include "simcore/explore/printed.hpp"

#include <utility>

namespace mpisim {

void Printed::append(Ref<Printed>& last, std::string_view more) {
  if (!last || last->use_count() > 1) {
    const Ref<Printed> next = new Printed;
    if (last) next->fingerprint = last->fingerprint;
    next->before = std::exchange(last, next);
  }
  last->text += more;
  last->fingerprint.add(Fingerprint::of(std::as_bytes(std::span(more))));
}

std::string Printed::whole(const Ref<Printed>& last) {
  std::vector<const Printed*> pieces;
  for (const Printed* piece = last.get(); piece != nullptr; piece = piece->before.get())
    pieces.push_back(piece);
  std::string text;
  for (; !pieces.empty(); pieces.pop_back()) text += pieces.back()->text;
  return text;
}

}  // namespace mpisim
