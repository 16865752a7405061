// A saved execution: all that it takes to make it happen again. docs/formats.md gives the format.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "simcore/job/job.hpp"

namespace mpisim {

// The hardware options that are texts, by the names that schedules and scenarios give them.
struct HardwareText {
  const char* key;
  std::string HardwareOptions::*value;
};
constexpr std::array<HardwareText, 10> kHardwareTexts = {{{"platform", &HardwareOptions::platform},
                                                          {"hostfile", &HardwareOptions::hostfile},
                                                          {"hosts", &HardwareOptions::hosts},
                                                          {"network", &HardwareOptions::network},
                                                          {"placement", &HardwareOptions::placement},
                                                          {"latency", &HardwareOptions::latency},
                                                          {"bandwidth", &HardwareOptions::bandwidth},
                                                          {"overhead", &HardwareOptions::overhead},
                                                          {"gap", &HardwareOptions::gap},
                                                          {"speed", &HardwareOptions::speed}}};

constexpr std::string_view kKeptVariables = "OMP_";

struct ScheduleFile {
  std::string title;         // a comment at the top, such as "deadlock[wait-cycle]"
  std::string folder = ".";  // where the program ran; the paths below start there
  std::string origin;        // that folder's absolute path at the time, if one of those paths is absolute
  std::vector<std::string> interpreter;  // the words before a Python script
  std::string program;
  std::string fingerprint;  // of the program's file; empty if it is not known
  std::string processor;    // on which a timed run was made; empty if it is not known
  std::vector<std::string> arguments;
  std::vector<std::string> variables;  // NAME=value, of those that begin with kKeptVariables
  // What the program read from standard input. Empty if that was too long to keep: replay then uses its own.
  std::optional<std::string> input = "";
  Job job;  // mode (Run or Follow), ranks, hardware, seed, schedule, machine, strict, silenced and spinLimit
};

// In these two, `folder` is as it stands in the text: relative to the file. parseSchedule throws Refusal.
std::string scheduleText(const ScheduleFile& file);
ScheduleFile parseSchedule(std::string_view text, const std::string& name);

bool startsAsSchedule(std::string_view text);

// In these three, `folder` is relative to the current folder. They throw Refusal.
ScheduleFile loadSchedule(const std::string& path);
// The text for a file that will lie at `path`.
std::string scheduleTextAt(ScheduleFile file, const std::string& path);
// Saves as FOLDER/NAME.schedule, or NAME-2 and so on where that holds something else. Returns the path.
std::string saveSchedule(const ScheduleFile& file, const std::string& folder, std::string name);

// "CODE", "CODE@FILE" or "CODE@FILE:LINE". Throws Refusal.
Silence parseSilence(const std::string& text);
std::string silenceText(const Silence& silence);

}  // namespace mpisim
