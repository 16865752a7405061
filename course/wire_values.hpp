// Lets the values of tests pass between processes, through wire::encode and wire::decode.
#pragma once

#include "course/result.hpp"
#include "simcore/link/wire.hpp"
#include "simcore/link/wire_codec.hpp"

namespace mpisim {

// Passes `value` in a form that has a codec of its own.
template <class T>
void visitEncoded(T& value, auto& visit, std::string (*encode)(const T&), T (*decode)(std::string_view)) {
  if constexpr (std::is_same_v<decltype(visit), wire::Encoder&>) {
    visit(encode(value));
  } else {
    std::string bytes;
    visit(bytes);
    value = decode(bytes);
  }
}

void members(Recipe& value, auto& visit) {
  auto& [sources, flags, program] = value;
  visit(sources, flags, program);
}

void members(Import& value, auto& visit) { visit(value.file, value.symbol); }

void members(Built& value, auto& visit) {
  auto& [executable, messages, imports] = value;
  visit(executable, messages, imports);
}

void members(Trial& value, auto& visit) {
  auto& [name, arguments, input, job] = value;
  visit(name, arguments, input);
  visitEncoded(job, visit, encodeJob, decodeJob);
}

void members(Spot& value, auto& visit) {
  auto& [file, line, label] = value;
  visit(file, line, label);
}

void members(Sighting& value, auto& visit) {
  auto& [kind, code, message, text, spots, schedule] = value;
  Job carrier{.schedule = schedule};
  visit(kind, code, message, text, spots);
  visitEncoded(carrier, visit, encodeJob, decodeJob);
  schedule = carrier.schedule;
}

void members(Observation& value, auto& visit) {
  auto& [verdict, refusal, findings, remarks, printed, errors, outcome] = value;
  visit(verdict, refusal, findings, remarks, printed, errors);
  visitEncoded(outcome, visit, encodeOutcome, decodeOutcome);
}

void members(TestResult& value, auto& visit) {
  auto& [file, line, name, status, rule, summary, details, spots, evidence, evidenceTitle] = value;
  visit(file, line, name, status, rule, summary, details, spots, evidence, evidenceTitle);
}

}  // namespace mpisim
