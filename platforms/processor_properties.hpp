// The names under which a platform file states a processor.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "simcore/computing/processor.hpp"

namespace mpisim {

constexpr std::string_view kProcessorPrefix = "mpisim/processor/";

struct ProcessorProperty {
  enum Unit : std::uint8_t { Number, Size, Time, Bandwidth, Speed };

  std::string id() const { return std::string(kProcessorPrefix).append(name); }
  // Throws Refusal, which begins with `where`.
  void read(std::string_view text, std::string_view where, Processor& processor) const;
  std::string text(const Processor& processor) const;

  std::string_view name;
  double Processor::*member;
  Unit unit;
  double least;
  double most;
};

std::span<const ProcessorProperty> processorProperties();

}  // namespace mpisim
