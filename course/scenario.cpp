#include "course/scenario.hpp"

#include <algorithm>
#include <sstream>

#include "course/case_reader.hpp"
#include "course/languages.hpp"
#include "support/files.hpp"

namespace mpisim {
namespace {

constexpr int kVersion = 1;
constexpr std::size_t kLargestFile = std::size_t{1} << 20;
// The parser recurses once for each dot of a key.
constexpr std::ptrdiff_t kMostDotsInALine = 1000;

const Texts kFileKeys = {"version", "title", "submit", "extra_files", "makefile", "languages", "case"};
// clang-format off
const Texts kCaseKeys = {
    "name", "sources", "flags", "program", "files", "ranks", "arguments", "stdin", "stdin_file", "working_folder",
    "mode", "seed", "strict", "silence", "time_limit", "spin_limit",
    "budget", "accept_bounded", "assume_buffering",
    "platform", "hostfile", "network", "placement", "latency", "bandwidth", "speed", "cores",
    "hosts", "ranks_per_node", "overhead", "gap",
    "verdict", "finding", "output", "output_file", "order", "tolerance", "relative_tolerance",
    "patterns", "ignore_lines", "ignore_other_lines", "writes", "written", "written_file",
    "schedules", "forbidden", "required",
    "max_messages", "max_bytes", "max_simulated_seconds", "min_speedup", "speedup_from", "points", "hidden"};
// clang-format on
// A case that gives one of a pair sets the file's value of the other aside.
const std::vector<std::pair<std::string, std::string>> kAlternatives = {
    {"sources", "program"}, {"stdin", "stdin_file"}, {"output", "output_file"}, {"written", "written_file"}};

// Adds the keys of the file's top, or of one case, to those that it inherits.
Settings withKeysOf(const toml::table& table, Settings settings, bool top) {
  for (const auto& [name, node] : table) {
    const std::string key(name.str());
    const std::uint32_t line = name.source().begin.line;
    if (isIn(kFileKeys, key) && !top) throw Complaint{line, "'" + key + "' belongs above the first [[case]]"};
    if (!isIn(kFileKeys, key) && !isIn(kCaseKeys, key)) {
      Texts known = kCaseKeys;
      known.insert(known.end(), kFileKeys.begin(), kFileKeys.end());
      throw Complaint{
          line, "there is no key '" + key + "'" + suggestion(key, known, "; docs/testing.md lists the keys")};
    }
    settings.insert_or_assign(key, Setting(key, node));
    for (const auto& [one, other] : kAlternatives) {
      if (key != one && key != other) continue;
      if (table.contains(one) && table.contains(other)) {
        throw Complaint{line, fmt::format("give {} or {}, not both", one, other)};
      }
      settings.erase(key == one ? other : one);
    }
  }
  return settings;
}

void requireVersion(const toml::table& top) {
  const toml::node* version = top.get("version");
  if (version == nullptr)
    throw Complaint{1, fmt::format("the file should start with: version = {}", kVersion)};
  const Setting value("version", *version);
  if (value.whole(1) == kVersion) return;
  value.reject(fmt::format("this mpisim reads version {} only; the file needs a newer one", kVersion));
}

void addCase(Scenario& scenario, Case added) {
  const auto isTaken = [&] {
    return std::any_of(scenario.cases.begin(), scenario.cases.end(),
                       [&](const Case& other) { return other.name == added.name; });
  };
  if (added.name.empty()) {
    added.name = stemOf(added.recipe.mainFile());
    if (isTaken()) added.name += fmt::format(" {}", scenario.cases.size() + 1);
  }
  if (isTaken()) {
    throw Complaint{static_cast<std::uint32_t>(added.line),
                    "an earlier case is named '" + added.name + "' too"};
  }
  scenario.cases.push_back(std::move(added));
}

Freedoms freedomsIn(const Settings& top) {
  for (const char* key : {"extra_files", "makefile", "languages"}) {
    if (top.contains(key) && !top.contains("submit"))
      top.at(key).reject("is for exercises, which have 'submit'");
  }
  Freedoms freedoms;
  freedoms.makefile = top.contains("makefile") && top.at("makefile").flag();
  if (!top.contains("extra_files") || top.at("extra_files").isFlag()) {
    if (top.contains("extra_files") ? top.at("extra_files").flag() : freedoms.makefile)
      freedoms.extraFiles = {"*"};
  } else {
    for (const Setting& item : top.at("extra_files").items()) freedoms.extraFiles.push_back(item.text());
  }
  if (top.contains("languages")) {
    for (const Setting& item : top.at("languages").items())
      freedoms.languages.push_back(item.oneOf({kLanguageNames.begin(), kLanguageNames.end()}));
  }
  return freedoms;
}

Scenario scenarioOf(const toml::table& top, const std::string& path, const Vocabulary& vocabulary) {
  constexpr std::size_t kMostCases = 1000;
  requireVersion(top);
  const Settings shared = withKeysOf(top, {}, true);
  Scenario scenario{.path = path, .title = fileNameOf(folderOf(absolutePath(path)))};
  if (shared.contains("title")) scenario.title = shared.at("title").text();
  if (shared.contains("submit")) {
    for (const Setting& item : shared.at("submit").items()) scenario.submit.push_back(item.text());
  }
  scenario.freedoms = freedomsIn(shared);
  const toml::node* cases = top.get("case");
  if (cases == nullptr) {
    addCase(scenario, readCase(scenario, vocabulary, shared, 1));
    return scenario;
  }
  if (!cases->is_array_of_tables())
    shared.at("case").reject("start each one with [[case]], in double brackets");
  if (cases->as_array()->size() > kMostCases) shared.at("case").reject("a file holds at most 1,000");
  for (const toml::node& one : *cases->as_array()) {
    const toml::table& own = *one.as_table();
    Case added = readCase(scenario, vocabulary, withKeysOf(own, shared, false), one.source().begin.line);
    added.buildIsSecret =
        added.hidden && (own.contains("sources") || own.contains("flags") || own.contains("files"));
    addCase(scenario, std::move(added));
  }
  return scenario;
}

toml::table tableOf(std::string_view text) {
  std::string lines;  // TOML does not know every kind of line end
  std::uint32_t number = 0;
  for (const std::string_view line : linesOf(text)) {
    ++number;
    lines.append(line).push_back('\n');
    if (!isUtf8(line)) throw Complaint{number, "this line is not UTF-8 text; save the file as UTF-8"};
    if (std::count(line.begin(), line.end(), '.') <= kMostDotsInALine) continue;
    throw Complaint{number, "the line is too long; put such text in a stdin_file or an output_file"};
  }
  try {
    return toml::parse(lines);
  } catch (const toml::parse_error& error) {
    throw Complaint{error.source().begin.line,
                    "this is not valid TOML (" + std::string(error.description()) + ")"};
  }
}

}  // namespace

std::string Recipe::mainFile() const {
  if (sources.empty()) return makefile.empty() ? program : makefile;
  return isScript(sources.front()) ? sources.front() : sources.back();
}

bool Recipe::needsBuilding() const { return program.empty() && !isScript(mainFile()); }

std::vector<std::string> Case::programFiles() const {
  Texts all = recipe.sources;
  if (!recipe.program.empty()) all.push_back(recipe.program);
  all.insert(all.end(), files.begin(), files.end());
  return all;
}

std::vector<std::string> Case::filesRead() const {
  Texts all = programFiles();
  for (const Texts* some : {&textFiles, &schedules}) all.insert(all.end(), some->begin(), some->end());
  return all;
}

bool leavesFolder(const std::string& path) {
  return path.starts_with('/') || ("/" + path + "/").find("/../") != std::string::npos;
}

std::string Scenario::locate(const std::string& relative) const {
  return joinPaths(folderOf(path), relative);
}

Scenario parseScenario(std::string_view text, const std::string& path, const Vocabulary& vocabulary) {
  try {
    return scenarioOf(tableOf(plainText(text, path + ":1: the file")), path, vocabulary);
  } catch (const Complaint& complaint) {
    throw Refusal(fmt::format("{}:{}: {}", path, complaint.line, complaint.text));
  }
}

Scenario loadScenario(const std::string& path, const Vocabulary& vocabulary) {
  return parseScenario(readFile(path, kLargestFile), path, vocabulary);
}

std::string tomlString(const std::string& text) {
  if (!isUtf8(text)) throw Refusal("a scenario cannot hold '" + text + "', which is not UTF-8 text");
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

}  // namespace mpisim
