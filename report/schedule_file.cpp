#include "report/schedule_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <tuple>

#include "report/report.hpp"
#include "report/words.hpp"
#include "simcore/choice/machine_table.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::string_view kFormat = "mpisim-schedule";
constexpr int kVersion = 1;
constexpr std::size_t kLargestFile = std::size_t{64} << 20;

// Mail programs and web pages put it for a space.
constexpr std::string_view kNoBreakSpace = "\u00A0";

// In the order of ChoiceKind, and of the picks from kMiss downwards.
constexpr std::array kChoiceNames = {"source", "request", "cancel", "buffering", "file", "thread"};
constexpr std::array kPickNames = {"miss",     "keep-missing", "no-more", "cancelled", "matched",
                                   "buffered", "sooner",       "nothing", "now"};

std::string inQuotes(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter;
  }
  return '"' + harmless(escaped) + '"';
}

std::string pickText(int pick) {
  const auto index = static_cast<std::size_t>(kMiss - pick);
  return index < kPickNames.size() ? kPickNames.at(index) : std::to_string(pick);
}

std::string stepText(const Decision& decision) {
  const ChoiceKey& key = decision.key;
  const std::string call =
      decision.call.find(' ') == std::string::npos ? decision.call : inQuotes(decision.call);
  return fmt::format("step rank {} operation {}{} {} {} {}{}\n", key.rank, key.operation,
                     key.turn == 0 ? "" : fmt::format(" after-misses {}", key.turn),
                     call.empty() ? "any" : call, kChoiceNames.at(static_cast<std::size_t>(key.kind)),
                     pickText(decision.pick),
                     decision.deviates() ? " instead-of " + pickText(decision.naturalPick) : "");
}

// The words of one line.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(line) {}

  bool atEnd() {
    for (rest_ = trimmed(rest_); rest_.starts_with(kNoBreakSpace);)
      rest_ = trimmed(rest_.substr(kNoBreakSpace.size()));
    return rest_.empty() || rest_.front() == '#';
  }

  std::string text(std::string_view what) {
    if (atEnd()) throw Refusal(fmt::format("{} is missing", what));
    if (rest_.front() == '"') return quotedText();
    std::string_view word = rest_.substr(0, rest_.find_first_of(" \t"));
    word = word.substr(0, word.find(kNoBreakSpace));
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  bool skip(std::string_view keyword) {
    Words ahead = *this;
    if (atEnd() || lowerCase(ahead.text("")) != keyword) return false;
    *this = ahead;
    return true;
  }

  void expect(std::string_view keyword) {
    if (!skip(keyword)) throw Refusal(fmt::format("the word '{}' is missing", keyword));
  }

  template <class Number>
  Number number(std::string_view what, Number least = 0) {
    const std::string word = text(what);
    Number value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || end != word.data() + word.size() || value < least) {
      throw Refusal(fmt::format("{} cannot be '{}'", what, word.substr(0, 40)));
    }
    return value;
  }

  template <class Names>
  std::optional<int> oneOf(const Names& names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (skip(names[i])) return static_cast<int>(i);
    }
    return std::nullopt;
  }

 private:
  std::string quotedText() {
    std::string text;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == '"') {
        rest_.remove_prefix(at + 1);
        return text;
      }
      text += rest_[at] == '\\' ? unescaped(at) : rest_[at];
    }
    throw Refusal("a closing quotation mark is missing");
  }

  // Moves `at` from the backslash to the escape's last character.
  char unescaped(std::size_t& at) const {
    const std::string_view escape = rest_.substr(++at, 3);
    if (escape.starts_with('n')) return '\n';
    if (escape.starts_with('"') || escape.starts_with('\\')) return escape[0];
    unsigned char byte = 0;
    if (escape.size() < 3 || escape[0] != 'x' ||
        std::from_chars(&escape[1], escape.data() + 3, byte, 16).ptr != escape.data() + 3) {
      throw Refusal(R"(a backslash must begin \n, \", \\ or \x with two hexadecimal digits)");
    }
    at += 2;
    return static_cast<char>(byte);
  }

  std::string_view rest_;
};

int readPick(Words& words) {
  const std::optional<int> special = words.oneOf(kPickNames);
  return special ? kMiss - *special : words.number<int>("the pick");
}

bool isPickOf(ChoiceKind kind, int pick) {
  if (kind == ChoiceKind::Buffer) return pick == kBuffer;
  if (kind == ChoiceKind::Cancel) return pick == kCancelWins || pick == kMatchWins;
  if (kind == ChoiceKind::File) return pick == kGoAhead || pick >= 0;
  return pick >= (kind == ChoiceKind::Thread ? 0 : kNoMore);
}

Decision readStep(Words& words) {
  Decision decision;
  words.expect("rank");
  decision.key.rank = words.number<RankId>("the rank");
  words.expect("operation");
  decision.key.operation = words.number<std::uint32_t>("the operation");
  if (words.skip("after-misses")) decision.key.turn = words.number<std::uint32_t>("the number of misses");
  if (!words.skip("any")) decision.call = words.text("the call");
  const std::optional<int> kind = words.oneOf(kChoiceNames);
  if (!kind) throw Refusal("source, request, cancel, buffering, file or thread must follow the call");
  decision.key.kind = static_cast<ChoiceKind>(*kind);
  decision.pick = readPick(words);
  if (!isPickOf(decision.key.kind, decision.pick)) {
    throw Refusal(
        fmt::format("'{} {}' is not a possible choice", kChoiceNames.at(*kind), pickText(decision.pick)));
  }
  decision.naturalPick = words.skip("instead-of") ? readPick(words) : decision.pick;
  return decision;
}

Machine readMachine(Words& words) {
  const std::string name = lowerCase(words.text("the machine"));
  if (const MachineRow* row = machineNamed(name)) return row->machine;
  throw Refusal(
      fmt::format("there is no machine '{}', unless a newer mpisim saved this file", name.substr(0, 40)));
}

void readSetting(const std::string& key, Words& words, ScheduleFile& file) {
  Job& job = file.job;
  const auto* hardware = std::find_if(kHardwareTexts.begin(), kHardwareTexts.end(),
                                      [&key](const HardwareText& one) { return key == one.key; });
  if (hardware != kHardwareTexts.end()) {
    job.hardware.*hardware->value = words.text("the value");
  } else if (key == "step") {
    job.schedule.push_back(readStep(words));
  } else if (key == "folder") {
    file.folder = words.text("the folder");
  } else if (key == "program") {
    file.program = words.text("the program");
  } else if (key == "origin") {
    file.origin = words.text("the folder");
  } else if (key == "fingerprint") {
    file.fingerprint = lowerCase(words.text("the fingerprint"));
  } else if (key == "processor") {
    file.processor = lowerCase(words.text("the processor"));
  } else if (key == "interpreter") {
    file.interpreter.push_back(words.text("the interpreter"));
  } else if (key == "processes") {
    job.asksForProcesses = true;
  } else if (key == "argument") {
    file.arguments.push_back(words.text("the argument"));
  } else if (key == "variable") {
    const std::string& entry = file.variables.emplace_back(words.text("the variable"));
    if (!entry.starts_with(kKeptVariables) || entry.find('=') == std::string::npos)
      throw Refusal("a variable must be one of OpenMP's with its value, as in \"OMP_NUM_THREADS=4\"");
  } else if (key == "input") {
    const std::string piece = words.text("the input");
    if (file.input) *file.input += piece;
  } else if (key == "input-not-kept") {
    file.input.reset();
  } else if (key == "ranks") {
    job.ranks = words.number<int>("the number of ranks", 1);
    if (job.ranks > kMostRanks) throw Refusal("there can be at most " + counted(kMostRanks, "rank"));
  } else if (key == "mode") {
    const std::optional<int> mode = words.oneOf(std::array{"run", "check"});
    if (!mode) throw Refusal("the mode must be run or check");
    job.mode = *mode == 0 ? Mode::Run : Mode::Follow;
  } else if (key == "machine") {
    job.machine = readMachine(words);
  } else if (key == "seed") {
    job.seed = words.number<std::uint64_t>("the seed");
  } else if (key == "cores") {
    job.hardware.cores = words.number<int>("the number of cores", 1);
  } else if (key == "ranks-per-node") {
    job.hardware.ranksPerNode = words.number<int>("the number of ranks", 1);
  } else if (key == "spin-limit") {
    job.spinLimit = words.number<std::uint64_t>("the spin limit");
  } else if (key == "assume-buffering") {
    job.assumesBuffering = true;
  } else if (key == "strict") {
    job.strict = true;
  } else if (key == "silence") {
    job.silenced.push_back(parseSilence(words.text("the code")));
  } else if (key != "end") {
    throw Refusal(
        fmt::format("no line begins with '{}', unless a newer mpisim saved this file", key.substr(0, 40)));
  }
}

std::tuple<RankId, std::uint32_t, ChoiceKind> subjectOf(const ChoiceKey& key) {
  return {key.rank, key.operation, topicOf(key.kind)};
}

void readHeading(Words& words) {
  if (!words.skip(kFormat)) {
    throw Refusal("this is not a schedule file; check and run save them in mpisim-schedules/");
  }
  if (const int version = words.number<int>("the version"); version != kVersion) {
    throw Refusal(
        fmt::format("the schedule has version {}, and this mpisim reads version {}", version, kVersion));
  }
}

// False if the file is there with other content.
bool saveAt(const ScheduleFile& file, const std::string& path) {
  const std::string text = scheduleTextAt(file, path);
  if (writeNewFile(path, text)) return true;
  try {
    return isRegularFile(path) && readStart(path, text.size() + 1) == text;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace

std::string scheduleText(const ScheduleFile& file) {
  const Job& job = file.job;
  std::string text = fmt::format("{} {}\n", kFormat, kVersion);
  const auto add = [&text](std::string_view key, const std::string& value) {
    text += fmt::format("{} {}\n", key, value);
  };
  if (!file.title.empty()) add("#", harmless(file.title));
  add("folder", inQuotes(file.folder));
  if (!file.origin.empty()) add("origin", inQuotes(file.origin));
  for (const std::string& word : file.interpreter) add("interpreter", inQuotes(word));
  add("program", inQuotes(file.program));
  if (!file.fingerprint.empty()) add("fingerprint", inQuotes(file.fingerprint));
  for (const std::string& argument : file.arguments) add("argument", inQuotes(argument));
  for (const std::string& entry : file.variables) add("variable", inQuotes(entry));
  add("ranks", std::to_string(job.ranks));
  add("mode", job.mode == Mode::Run ? "run" : "check");
  if (!file.processor.empty()) add("processor", inQuotes(file.processor));
  if (const MachineRow* row = rowOf(job.machine)) add("machine", std::string(row->name));
  if (job.seed != 0) add("seed", std::to_string(job.seed));
  for (const auto& [key, value] : kHardwareTexts) {
    if (!(job.hardware.*value).empty()) add(key, inQuotes(job.hardware.*value));
  }
  if (job.hardware.cores != 0) add("cores", std::to_string(job.hardware.cores));
  if (job.hardware.ranksPerNode != 0) add("ranks-per-node", std::to_string(job.hardware.ranksPerNode));
  if (job.spinLimit != 0) add("spin-limit", std::to_string(job.spinLimit));
  if (job.assumesBuffering) text += "assume-buffering\n";
  if (job.asksForProcesses) text += "processes\n";
  if (job.strict) text += "strict\n";
  for (const Silence& silence : job.silenced) add("silence", inQuotes(silenceText(silence)));
  if (!file.input) text += "input-not-kept\n";
  for (std::string_view rest = file.input ? std::string_view(*file.input) : ""; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1);
    add("input", inQuotes(line));
    rest.remove_prefix(line.size());
  }
  for (const Decision& decision : job.schedule) text += stepText(decision);
  return text + "end\n";
}

ScheduleFile parseSchedule(std::string_view text, const std::string& name) {
  const std::set<std::string> repeatable = {"step",     "interpreter", "argument",
                                            "variable", "input",       "silence"};
  ScheduleFile file;
  std::set<std::string> seen;
  std::set<std::tuple<RankId, std::uint32_t, ChoiceKind>> decided;
  std::size_t number = 0;
  for (const std::string_view line : linesOf(plainText(text, name))) {
    ++number;
    Words words(line);
    if (words.atEnd()) continue;
    try {
      if (seen.contains("end")) throw Refusal("nothing may follow the line 'end'");
      const std::string key = seen.empty() ? std::string(kFormat) : lowerCase(words.text(""));
      if (seen.empty()) {
        readHeading(words);
      } else {
        readSetting(key, words, file);
      }
      if (!seen.insert(key).second && !repeatable.contains(key))
        throw Refusal("'" + key + "' is given twice");
      if (key == "step" && !decided.insert(subjectOf(file.job.schedule.back().key)).second) {
        throw Refusal("an earlier step decides the same choice");
      }
      if (!words.atEnd())
        throw Refusal(fmt::format("'{}' does not belong here", words.text("").substr(0, 40)));
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format("{}:{}: {}", name, number, refusal.what()));
    }
  }
  if (seen.empty()) throw Refusal(name + " is empty; it should be a schedule file");
  if (!seen.contains("end")) throw Refusal(name + " is cut short: its last line should be 'end'");
  for (const char* key : {"program", "ranks", "mode"}) {
    if (!seen.contains(key)) throw Refusal(fmt::format("{} is damaged: it has no line '{}'", name, key));
  }
  if (seen.contains("machine") && file.job.mode == Mode::Run)
    throw Refusal(name + " is damaged: a line 'machine' needs 'mode check'");
  for (std::size_t i = 0; i < file.job.schedule.size(); ++i) {
    const Decision& step = file.job.schedule[i];
    const bool picksRank = step.key.kind == ChoiceKind::Source || step.key.kind == ChoiceKind::File;
    const RankId highest = std::max(step.key.rank, picksRank ? step.pick : 0);
    if (highest < file.job.ranks) continue;
    throw Refusal(fmt::format("{} is damaged: step {} names rank {}, and the ranks are 0 to {}", name, i + 1,
                              highest, file.job.ranks - 1));
  }
  return file;
}

bool startsAsSchedule(std::string_view text) {
  for (const std::string_view line : linesOf(text)) {
    if (!Words(line).atEnd()) return lowerCase(trimmed(line)).starts_with(kFormat);
  }
  return false;
}

ScheduleFile loadSchedule(const std::string& path) {
  ScheduleFile file = parseSchedule(readFile(path, kLargestFile), path);
  file.folder = displayPath(joinPaths(folderOf(absolutePath(path)), file.folder));
  return file;
}

std::string scheduleTextAt(ScheduleFile file, const std::string& path) {
  std::vector<std::string> paths = {file.program, file.job.hardware.platform, file.job.hardware.hostfile};
  const std::string folder = absolutePath(file.folder);
  std::copy_if(file.arguments.begin(), file.arguments.end(), std::back_inserter(paths),
               [&folder](const std::string& argument) { return argument.starts_with(folder + "/"); });
  const auto isAbsolute = [](const std::string& one) { return one.starts_with('/'); };
  file.origin = std::any_of(paths.begin(), paths.end(), isAbsolute) ? folder : "";
  file.folder = relativePath(file.folder, folderOf(path));
  return scheduleText(file);
}

std::string saveSchedule(const ScheduleFile& file, const std::string& folder, std::string name) {
  // The path goes into reports, which are UTF-8, and must leave room for its ending.
  constexpr std::size_t kLongestName = 200;
  name = name.substr(0, kLongestName);
  if (harmless(name) != name)
    std::replace_if(
        name.begin(), name.end(), [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '_');
  makeFolders(folder);
  for (int attempt = 1;; ++attempt) {
    std::string path =
        joinPaths(folder, name + (attempt == 1 ? "" : fmt::format("-{}", attempt)) + ".schedule");
    if (saveAt(file, path)) return path;
  }
}

Silence parseSilence(const std::string& text) {
  const std::size_t at = std::min(text.find('@'), text.size());
  Silence silence{.code = lowerCase(text.substr(0, at)), .file = text.substr(std::min(at + 1, text.size()))};
  const std::size_t colon = silence.file.rfind(':');
  if (colon != std::string::npos) {
    silence.line = Words(std::string_view(silence.file).substr(colon + 1)).number<int>("the line", 1);
    silence.file.resize(colon);
  }
  if (silence.code.empty() || (at < text.size() && silence.file.empty())) {
    throw Refusal("'" + text + "' should be CODE, CODE@FILE or CODE@FILE:LINE");
  }
  return silence;
}

std::string silenceText(const Silence& silence) {
  return silence.code + (silence.file.empty() ? "" : "@" + fileAndLine({silence.file, silence.line}));
}

}  // namespace mpisim
