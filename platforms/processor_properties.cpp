#include "platforms/processor_properties.hpp"

#include <fmt/core.h>

#include "platforms/text.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using Property = ProcessorProperty;

constexpr Property kProcessorProperties[] = {
    {"width", &Processor::width, Property::Number, 1, 32},
    {"float-loads", &Processor::floatLoads, Property::Number, 0.25, 32},
    {"add-cycles", &Processor::addCycles, Property::Number, 0, 1000},
    {"multiply-cycles", &Processor::multiplyCycles, Property::Number, 0, 1000},
    {"divide-cycles", &Processor::divideCycles, Property::Number, 0, 1000},
    {"reload-cycles", &Processor::reloadCycles, Property::Number, 0, 1000},
    {"branch-miss-cycles", &Processor::branchMissCycles, Property::Number, 0, 1000},
    {"l1-size", &Processor::l1Bytes, Property::Size, 0x1p12, 0x1p33},
    {"l2-size", &Processor::l2Bytes, Property::Size, 0x1p12, 0x1p33},
    {"l3-size", &Processor::l3Bytes, Property::Size, 0x1p12, 0x1p33},
    {"l3-cycles", &Processor::l3Cycles, Property::Number, 0, 1000},
    {"conflict-load-cycles", &Processor::conflictLoadCycles, Property::Number, 0, 1000},
    {"conflict-store-cycles", &Processor::conflictStoreCycles, Property::Number, 0, 1000},
    {"memory-latency", &Processor::memoryLatency, Property::Time, 0, 1e-3},
    {"parallel-misses", &Processor::parallelMisses, Property::Number, 1, 1000},
    {"core-bandwidth", &Processor::coreBandwidth, Property::Bandwidth, 1e6, 1e18},
    {"memory-bandwidth", &Processor::memoryBandwidth, Property::Bandwidth, 1e6, 1e18},
    {"blas-speed", &Processor::blasSpeed, Property::Speed, 1e6, 1e18},
};

std::string inUnit(double value, Property::Unit unit) {
  switch (unit) {
    case Property::Size:
      return fmt::format("{:.0f}KiB", value / 1024);
    case Property::Time:
      return fmt::format("{:.4g}ns", value * 1e9);
    case Property::Bandwidth:
      return fmt::format("{:.4g}GBps", value / 1e9);
    case Property::Speed:
      return fmt::format("{:.4g}Gf", value / 1e9);
    default:
      return fmt::format("{:.4g}", value);
  }
}

}  // namespace

void ProcessorProperty::read(std::string_view text, std::string_view where, Processor& processor) const {
  using namespace platform_text;
  constexpr std::array kParsers{parseNumber, parseSize, parseLatency, parseBandwidth, parseSpeed};
  const double value = kParsers.at(unit)(text, where);
  if (value < least || value > most) {
    throw Refusal(fmt::format("{}: {} is not between {} and {}", where, quoted(text), inUnit(least, unit),
                              inUnit(most, unit)));
  }
  processor.*member = value;
}

std::string ProcessorProperty::text(const Processor& processor) const {
  return inUnit(processor.*member, unit);
}

std::span<const ProcessorProperty> processorProperties() { return kProcessorProperties; }

}  // namespace mpisim
