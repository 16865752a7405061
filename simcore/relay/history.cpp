#include "simcore/relay/history.hpp"

namespace mpisim::relay {
namespace {

constexpr std::size_t kMostRemembered = std::size_t{256} << 20;
constexpr std::size_t kMostCopies = 1024;

std::size_t sizeOf(const Moment& moment) {
  return sizeof moment + moment.answer.size() + moment.calls.size();
}

}  // namespace

Moment::Moment(Ref<Moment> earlier, std::string given, const Fingerprint& path)
    : before(std::move(earlier)), answer(std::move(given)), name(path) {
  bytesKept += sizeOf(*this);
}

Moment::~Moment() {
  bytesKept -= sizeOf(*this);
  // A long past would overflow the stack.
  while (before && before->use_count() == 1) before = Ref<Moment>(std::move(before->before));
}

void Moment::keep(std::string made) {
  calls = std::move(made);
  bytesKept += calls.size();
}

Ref<Moment> History::find(const Fingerprint& name) const {
  const auto found = moments_.find(name);
  return found != moments_.end() ? found->second : nullptr;
}

void History::add(const Ref<Moment>& moment) {
  if (Moment::bytesKept > bytesAtLastClearing_ + kMostRemembered) {
    moments_.clear();
    bytesAtLastClearing_ = Moment::bytesKept;
  }
  moments_.emplace(moment->name, moment);
}

void History::addCopy(const Ref<Moment>& moment, const Copy& copy) {
  moment->copy = copy;
  bytesInCopies_ += copy.bytes;
  copies_.push_back(moment);
  while (copies_.size() > kMostCopies || bytesInCopies_ > mostBytesInCopies_) forgetCopy(*copies_.front());
}

void History::noteUseOfCopy(const Ref<Moment>& moment) {
  copies_.remove(moment);
  copies_.push_back(moment);
}

void History::forgetCopy(Moment& moment) {
  dismiss(moment.copy.process);
  bytesInCopies_ -= std::exchange(moment.copy, {}).bytes;
  copies_.remove(Ref<Moment>(&moment));
}

}  // namespace mpisim::relay
