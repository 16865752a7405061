#include "simcore/diagnosis/place_group.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mpisim {
namespace {

std::string_view nameOfCall(std::string_view call) { return call.substr(0, call.find('(')); }

std::vector<std::string_view> argumentsOfCall(std::string_view call) {
  constexpr std::string_view kSeparator = ", ";
  std::vector<std::string_view> arguments;
  for (std::size_t begin = nameOfCall(call).size() + 1; begin < call.size();) {
    const std::size_t end = std::min(call.find(kSeparator, begin), call.size() - 1);
    arguments.push_back(call.substr(begin, end - begin));
    begin = end + kSeparator.size();
  }
  return arguments;
}

}  // namespace

PlaceGroup::PlaceGroup(Place first)
    : common_(std::move(first)), ranks_(common_.ranks.begin(), common_.ranks.end()) {}

void PlaceGroup::add(const Place& place) {
  const std::size_t known = ranks_.size();
  ranks_.insert(place.ranks.begin(), place.ranks.end());
  if (ranks_.size() == known) return;
  if (place.call != common_.call) common_.call = commonCall(common_.call, place.call);
  labelsDiffer_ = labelsDiffer_ || place.label != common_.label;
  std::vector<Address>& stack = common_.stack;
  stack.erase(std::ranges::mismatch(stack, place.stack).in1, stack.end());
}

Place PlaceGroup::joined() const {
  Place place = common_;
  if (labelsDiffer_ && !place.label.empty() && !place.ranks.empty())
    place.label = fmt::format("{} (in the case of rank {})", place.label, place.ranks.front());
  place.ranks.assign(ranks_.begin(), ranks_.end());
  std::ranges::sort(place.ranks);
  return place;
}

std::string commonCall(std::string_view one, std::string_view other) {
  const std::string_view name = nameOfCall(one);
  if (name != nameOfCall(other)) return "";
  const std::vector<std::string_view> ours = argumentsOfCall(one);
  const std::vector<std::string_view> theirs = argumentsOfCall(other);
  if (ours.empty() || ours.size() != theirs.size()) return std::string(name);
  std::vector<std::string> common(ours.begin(), ours.end());
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (ours[i] != theirs[i]) common[i] = fmt::format("{}...", ours[i].substr(0, ours[i].find('=') + 1));
  }
  return fmt::format("{}({})", name, fmt::join(common, ", "));
}

}  // namespace mpisim
