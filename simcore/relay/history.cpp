#include "simcore/relay/history.hpp"

#include <algorithm>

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

Ref<Moment> History::firstAlike(const Fingerprint& print, const Ref<Moment>& moment) {
  return moments_.try_emplace(print, moment).first->second;
}

void History::addSleeper(const Copy& copy) {
  bytesInCopies_ += copy.bytes;
  sleepers_.push_back(copy);
  while (sleepers_.size() > kMostCopies || bytesInCopies_ > mostBytesInCopies_)
    dropSleeper(sleepers_.front().process);
}

bool History::useSleeper(int process) {
  const auto found = std::ranges::find(sleepers_, process, &Copy::process);
  if (found == sleepers_.end()) return false;
  sleepers_.splice(sleepers_.end(), sleepers_, found);
  return true;
}

void History::dropSleeper(int process) {
  if (!useSleeper(process)) return;
  dismiss(process);
  bytesInCopies_ -= sleepers_.back().bytes;
  sleepers_.pop_back();
}

}  // namespace mpisim::relay
