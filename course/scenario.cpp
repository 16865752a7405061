#include "course/scenario.hpp"

// Some of the parser's assertions are reached by malformed files, which it goes on to reject properly.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_MAX_NESTED_VALUES 8
#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "course/calls.hpp"
#include "platforms/hardware_factory.hpp"
#include "platforms/presets.hpp"
#include "report/report.hpp"
#include "report/schedule_file.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

constexpr int kVersion = 1;
constexpr std::size_t kLargestFile = std::size_t{1} << 20;
constexpr std::size_t kLargestText = std::size_t{16} << 20;
// The parser recurses once for each dot of a key.
constexpr std::ptrdiff_t kMostDotsInALine = 1000;
constexpr double kDefaultTimeLimit = 120;  // far more than the default budget takes

using Texts = std::vector<std::string>;

struct Complaint {
  std::uint32_t line;
  std::string text;
};

// A key's value, which complains with its own line when it is not what the key takes.
class Value {
 public:
  Value(std::string key, const toml::node& node) : key_(std::move(key)), node_(&node) {}

  [[noreturn]] void reject(const std::string& why) const {
    throw Complaint{node_->source().begin.line, key_ + ": " + why};
  }

  std::string anyText() const {
    if (!node_->is_string()) reject("should be text in quotes");
    return node_->as_string()->get();
  }

  std::string text() const {
    std::string value = anyText();
    if (value.empty()) reject("is empty");
    if (value.find('\0') != std::string::npos) reject("holds a null character");
    return value;
  }

  // Whole numbers need no quotes.
  std::string argument() const {
    if (node_->is_integer()) return std::to_string(node_->as_integer()->get());
    return anyText().empty() ? "" : text();
  }

  std::string oneOf(const Texts& words) const {
    std::string word = lowerCase(text());
    if (std::find(words.begin(), words.end(), word) != words.end()) return word;
    std::string list;
    for (const std::string& one : words)
      list += (list.empty() ? "" : &one == &words.back() ? " or " : ", ") + one;
    reject(fmt::format("should be {}, not '{}'", list, text()));
  }

  bool flag() const {
    if (!node_->is_boolean()) reject("should be true or false, without quotes");
    return node_->as_boolean()->get();
  }

  double number(double least, double most = 1e18) const {
    if (!node_->is_number()) reject("should be a number, without quotes");
    const double value = node_->is_integer() ? static_cast<double>(node_->as_integer()->get())
                                             : node_->as_floating_point()->get();
    if (!(value >= least)) reject(fmt::format("should be {} or more, not {}", least, value));
    if (value > most) reject(fmt::format("should be at most {}, not {}", most, value));
    return value;
  }

  std::int64_t whole(double least, double most = 1e18) const {
    const double value = number(least, most);
    if (value != std::floor(value)) reject(fmt::format("should be a whole number, not {}", value));
    return node_->is_integer() ? node_->as_integer()->get() : static_cast<std::int64_t>(value);
  }

  bool isList() const { return node_->is_array(); }

  // A single value counts as a list of one.
  std::vector<Value> items() const {
    if (!isList()) return {*this};
    std::vector<Value> values;
    for (const toml::node& item : *node_->as_array()) values.emplace_back(key_, item);
    return values;
  }

  // Runs code that reports a bad value with a Refusal.
  template <class Action>
  auto blaming(Action action) const {
    try {
      return action();
    } catch (const Refusal& refusal) {
      reject(refusal.what());
    }
  }

 private:
  std::string key_;
  const toml::node* node_;
};

std::string suggestion(const std::string& word, const Texts& known, const std::string& otherwise) {
  const std::string meant = closestWord(word, known);
  return meant.empty() ? otherwise : "; did you mean " + meant + "?";
}

const Texts kFileKeys = {"version", "title", "submit", "case"};
// clang-format off
const Texts kCaseKeys = {
    "name", "sources", "flags", "program", "files", "ranks", "arguments", "stdin", "stdin_file", "working_folder",
    "mode", "seed", "strict", "silence", "time_limit", "spin_limit",
    "budget", "accept_bounded", "assume_buffering",
    "platform", "hostfile", "network", "placement", "latency", "bandwidth", "speed", "cores",
    "hosts", "ranks_per_node", "overhead", "gap",
    "verdict", "finding", "output", "output_file", "order", "tolerance", "relative_tolerance",
    "schedules", "forbidden", "required",
    "max_messages", "max_bytes", "max_simulated_seconds", "min_speedup", "speedup_from", "points", "hidden"};
// clang-format on
// A case that gives one of a pair sets the file's value of the other aside.
const std::vector<std::pair<std::string, std::string>> kAlternatives = {
    {"sources", "program"}, {"stdin", "stdin_file"}, {"output", "output_file"}};

using Settings = std::map<std::string, Value>;

bool isIn(const Texts& texts, const std::string& text) {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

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
    settings.insert_or_assign(key, Value(key, node));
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

class CaseReader {
 public:
  CaseReader(const Scenario& scenario, const Vocabulary& vocabulary, Settings settings, std::uint32_t line)
      : scenario_(scenario), vocabulary_(vocabulary), settings_(std::move(settings)), line_(line) {}

  Case read() {
    case_.line = static_cast<int>(line_);
    readProgram();
    readJob();
    readHardware();
    readExpectations();
    readLimits();
    if (const Value* value = find("name")) case_.name = value->text();
    if (const Value* value = find("points")) case_.points = value->number(0, 1e6);
    if (const Value* value = find("hidden")) case_.hidden = value->flag();
    return std::move(case_);
  }

 private:
  const Value* find(const std::string& key) const {
    const auto found = settings_.find(key);
    return found == settings_.end() ? nullptr : &found->second;
  }

  std::vector<Value> items(const std::string& key) const {
    return find(key) != nullptr ? find(key)->items() : std::vector<Value>{};
  }

  // An exercise need not come with the files that students write.
  std::string file(const Value& value) const {
    std::string path = value.text();
    if (!isIn(scenario_.submit, path) && !isRegularFile(scenario_.locate(path))) {
      value.reject("there is no file " + scenario_.locate(path));
    }
    return path;
  }

  std::optional<std::string> textOrFile(const std::string& key, decltype(&plainText) plain) {
    if (const Value* value = find(key)) return value->anyText();
    const Value* value = find(key + "_file");
    if (value == nullptr) return std::nullopt;
    const std::string path = scenario_.locate(case_.textFiles.emplace_back(file(*value)));
    return value->blaming([&] { return std::string(plain(readFile(path, kLargestText), path)); });
  }

  Texts words(const std::string& key) const {
    const Value* value = find(key);
    if (value != nullptr && !value->isList() && value->argument().find(' ') != std::string::npos) {
      value->reject(R"(should be a list with one word in each pair of quotes, as in ["-x", "10"])");
    }
    Texts all;
    for (const Value& item : items(key)) all.push_back(item.argument());
    return all;
  }

  void readProgram() {
    Recipe& recipe = case_.recipe;
    for (const Value& item : items("sources")) {
      if (!toolchain::languageOf(item.text())) {
        item.reject(item.text() +
                    " is not a C, C++ or Fortran source file; headers and data go under 'files'");
      }
      recipe.sources.push_back(file(item));
    }
    if (const Value* value = find("program")) {
      (toolchain::languageOf(value->text()) ? recipe.sources.emplace_back() : recipe.program) = file(*value);
    } else if (find("sources") == nullptr) {
      for (const std::string& name : scenario_.submit) {
        if (toolchain::languageOf(name)) recipe.sources.push_back(name);
      }
    }
    if (recipe.sources.empty() && recipe.program.empty()) {
      throw Complaint{line_, R"(name the program, as in: sources = ["ring.c"])"};
    }
    recipe.flags = words("flags");
    if (!recipe.flags.empty() && recipe.sources.empty())
      find("flags")->reject("there are no sources to compile");
    for (const Value& item : items("files")) {
      case_.files.push_back(file(item));
      const Value* expected = find("output_file");
      const std::string path = scenario_.locate(item.text());
      if (isSameFile(path, scenario_.path) ||
          (expected != nullptr && isSameFile(path, scenario_.locate(expected->text())))) {
        item.reject("the program would see the expected output in " + item.text());
      }
    }
    if (const Value* value = find("working_folder")) {
      const std::string path = scenario_.locate(case_.workingFolder = value->text());
      if (!pathExists(path + "/.")) value->reject("there is no folder " + path);
    }
    case_.arguments = words("arguments");
    case_.input = textOrFile("stdin", plainInput).value_or("");
  }

  std::vector<Silence> codes(const std::string& key) const {
    std::vector<Silence> named;
    for (const Value& item : items(key)) {
      const std::string code =
          named.emplace_back(item.blaming([&] { return parseSilence(item.text()); })).code;
      if (vocabulary_.codes.empty() || isIn(vocabulary_.codes, code)) continue;
      item.reject("there is no finding '" + code + "'" +
                  suggestion(code, vocabulary_.codes, "; `mpisim explain` lists them"));
    }
    return named;
  }

  void readJob() {
    for (const Value& item : items("ranks")) {
      const int ranks = static_cast<int>(item.whole(1, kMostRanks));
      if (std::count(case_.ranks.begin(), case_.ranks.end(), ranks) > 0) {
        item.reject(fmt::format("{} is given twice", ranks));
      }
      case_.ranks.push_back(ranks);
    }
    if (case_.ranks.empty()) throw Complaint{line_, "give the number of ranks, as in: ranks = [2, 4]"};
    Job& job = case_.job;
    const Value* mode = find("mode");
    job.mode = mode != nullptr && mode->oneOf({"check", "run"}) == "run" ? Mode::Run : Mode::Check;
    if (const Value* value = find("seed")) job.seed = value->whole(0, 0x1p63);
    if (const Value* value = find("strict")) job.strict = value->flag();
    job.silenced = codes("silence");
    if (const Value* value = find("assume_buffering")) job.assumesBuffering = value->flag();
    if (const Value* value = find("budget")) job.search.budget = budgetTimes(value->number(1e-6));
    job.search.acceptsBounded = !scenario_.submit.empty();
    if (const Value* value = find("accept_bounded")) job.search.acceptsBounded = value->flag();
    job.search.timeLimit = kDefaultTimeLimit;
    if (const Value* value = find("time_limit")) job.search.timeLimit = value->number(0.001, 1e6);
    if (const Value* value = find("spin_limit")) job.spinLimit = value->whole(1);
  }

  void readHardware() {
    HardwareOptions& hardware = case_.job.hardware;
    for (const auto& [key, member] : kHardwareTexts) {
      const Value* value = find(key);
      if (value == nullptr || isOneOf(key, {"platform", "hostfile"})) continue;
      HardwareOptions alone;
      hardware.*member = alone.*member = value->text();
      value->blaming([&alone] { validateHardware(alone); });
    }
    if (const Value* value = find("cores")) hardware.cores = static_cast<int>(value->whole(1, kMostRanks));
    if (const Value* value = find("ranks_per_node"))
      hardware.ranksPerNode = static_cast<int>(value->whole(1, kMostRanks));
    if (const Value* value = find("hostfile")) case_.files.push_back(hardware.hostfile = file(*value));
    const Value* platform = find("platform");
    if (platform == nullptr) return;
    hardware.platform = platform->text();
    if (isRegularFile(scenario_.locate(hardware.platform))) {
      case_.files.push_back(hardware.platform);
    } else if (findPreset(hardware.platform) == nullptr) {
      platform->reject("'" + hardware.platform + "' is neither a file nor a preset from `mpisim platforms`");
    }
  }

  Texts calls(const std::string& key) const {
    Texts patterns;
    for (const Value& item : items(key)) {
      std::string pattern = item.text();
      if (const std::string call = callNamedBy(pattern); !call.empty() && !pattern.ends_with('_'))
        pattern = call;
      const Texts& known = vocabulary_.calls;
      const auto matches = [&pattern](const std::string& call) { return callMatches(pattern, call); };
      if (!known.empty() && std::none_of(known.begin(), known.end(), matches)) {
        item.reject("there is no MPI call '" + item.text() + "'" +
                    suggestion(pattern.starts_with("MPI_") ? pattern : "MPI_" + pattern, known, ""));
      }
      patterns.push_back(pattern);
    }
    return patterns;
  }

  void readExpectations() {
    case_.findings = codes("finding");
    const Value* verdict = find("verdict");
    case_.verdict = verdict != nullptr       ? verdict->oneOf({"ok", "deadlock", "error", "crash", "warning"})
                    : case_.findings.empty() ? "ok"
                                             : "";
    case_.output = textOrFile("output", plainText);
    if (case_.output && case_.verdict != "ok" && case_.verdict != "warning") {
      find(find("output") != nullptr ? "output" : "output_file")
          ->reject("is compared only where the verdict is ok or warning");
    }
    OutputRules& rules = case_.outputRules;
    if (const Value* value = find("order")) rules.anyOrder = value->oneOf({"per-rank", "any"}) == "any";
    if (const Value* value = find("tolerance")) rules.tolerance = value->number(0);
    if (const Value* value = find("relative_tolerance")) rules.relativeTolerance = value->number(0);
    // They need not exist yet: --update-schedules writes them.
    for (const Value& item : items("schedules")) case_.schedules.push_back(item.text());
    case_.forbidden = calls("forbidden");
    case_.required = calls("required");
  }

  Limit limit(const std::string& key) const {
    const Value* value = find(key);
    if (value == nullptr) return {};
    if (case_.verdict != "ok" && case_.verdict != "warning") {
      value->reject("is measured only where the verdict is ok or warning");
    }
    Limit limits;
    for (const Value& item : value->items()) limits.push_back(item.number(0));
    if (!value->isList()) limits.resize(case_.ranks.size(), limits[0]);
    if (limits.size() != case_.ranks.size()) {
      value->reject(fmt::format("should be one number, or a list of {}: one for each number of ranks",
                                case_.ranks.size()));
    }
    return limits;
  }

  void readLimits() {
    case_.mostMessages = limit("max_messages");
    case_.mostBytes = limit("max_bytes");
    case_.mostSeconds = limit("max_simulated_seconds");
    case_.leastSpeedup = limit("min_speedup");
    if (const Value* value = find("speedup_from")) {
      case_.speedupFrom = static_cast<int>(value->whole(1, kMostRanks));
    }
  }

  const Scenario& scenario_;
  const Vocabulary& vocabulary_;
  Settings settings_;
  std::uint32_t line_;
  Case case_;
};

void requireVersion(const toml::table& top) {
  const toml::node* version = top.get("version");
  if (version == nullptr)
    throw Complaint{1, fmt::format("the file should start with: version = {}", kVersion)};
  const Value value("version", *version);
  if (value.whole(1) == kVersion) return;
  value.reject(fmt::format("this mpisim reads version {} only; the file needs a newer one", kVersion));
}

void addCase(Scenario& scenario, Case added) {
  const Recipe& recipe = added.recipe;
  const auto isTaken = [&] {
    return std::any_of(scenario.cases.begin(), scenario.cases.end(),
                       [&](const Case& other) { return other.name == added.name; });
  };
  if (added.name.empty()) {
    added.name = stemOf(recipe.sources.empty() ? recipe.program : recipe.sources.back());
    if (isTaken()) added.name += fmt::format(" {}", scenario.cases.size() + 1);
  }
  if (isTaken()) {
    throw Complaint{static_cast<std::uint32_t>(added.line),
                    "an earlier case is named '" + added.name + "' too"};
  }
  scenario.cases.push_back(std::move(added));
}

Scenario scenarioOf(const toml::table& top, const std::string& path, const Vocabulary& vocabulary) {
  constexpr std::size_t kMostCases = 1000;
  requireVersion(top);
  const Settings shared = withKeysOf(top, {}, true);
  Scenario scenario{.path = path, .title = fileNameOf(folderOf(absolutePath(path)))};
  if (shared.contains("title")) scenario.title = shared.at("title").text();
  if (shared.contains("submit")) {
    for (const Value& item : shared.at("submit").items()) scenario.submit.push_back(item.text());
  }
  const toml::node* cases = top.get("case");
  if (cases == nullptr) {
    addCase(scenario, CaseReader(scenario, vocabulary, shared, 1).read());
    return scenario;
  }
  if (!cases->is_array_of_tables())
    shared.at("case").reject("start each one with [[case]], in double brackets");
  if (cases->as_array()->size() > kMostCases) shared.at("case").reject("a file holds at most 1,000");
  for (const toml::node& one : *cases->as_array()) {
    addCase(scenario, CaseReader(scenario, vocabulary, withKeysOf(*one.as_table(), shared, false),
                                 one.source().begin.line)
                          .read());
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

std::vector<std::string> Case::filesRead() const {
  Texts all = {recipe.program};
  for (const Texts* some : {&recipe.sources, &files, &textFiles, &schedules})
    all.insert(all.end(), some->begin(), some->end());
  return all;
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
