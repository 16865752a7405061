// JUnit XML and the feedback page. The library does all the escaping.
#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>
#include <sstream>

#include "course/marks.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// XML cannot hold control characters, broken UTF-8, U+FFFE or U+FFFF, even escaped.
std::string fitForXml(const std::string& text) {
  std::string fit;
  for (const std::string_view line : linesOf(text)) fit += (fit.empty() ? "" : "\n") + harmless(line);
  for (const char* banned : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = 0; (at = fit.find(banned, at)) != std::string::npos;)
      fit.replace(at, 3, "\xEF\xBF\xBD");
  }
  return fit;
}

pugi::xml_node add(pugi::xml_node parent, const char* name, const std::string& text = "") {
  pugi::xml_node child = parent.append_child(name);
  if (!text.empty()) child.text() = fitForXml(text).c_str();
  return child;
}

void set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = fitForXml(value).c_str();
}

std::string textOf(const pugi::xml_document& document, unsigned format) {
  std::ostringstream text;
  document.save(text, "  ", format, pugi::encoding_utf8);
  return text.str();
}

void count(pugi::xml_node node, Status status) {
  const auto raise = [&node](const char* name, bool counts) {
    pugi::xml_attribute sum =
        node.attribute(name).empty() ? node.append_attribute(name) : node.attribute(name);
    sum = sum.as_int() + static_cast<int>(counts);
  };
  raise("tests", true);
  raise("failures", status == Status::Failed);
  raise("errors", status == Status::Incomplete || status == Status::Untested);
}

constexpr const char* kStyle = R"(
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
section { border-left: 5px solid #d55e00; padding: 0.1rem 1rem; margin: 1rem 0; background: #8881; }
section.passed { border-color: #0072b2; }
h2 { font-size: 1.1rem; margin: 0.6rem 0; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; font-size: 0.85rem; }
)";

}  // namespace

std::string junitXml(const std::vector<TestResult>& results) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  const pugi::xml_node all = add(document, "testsuites");
  set(all, "name", "mpisim");
  pugi::xml_node suite;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const TestResult& result = results[i];
    if (i == 0 || results[i - 1].file != result.file) set(suite = add(all, "testsuite"), "name", result.file);
    count(all, result.status);
    count(suite, result.status);
    const pugi::xml_node test = add(suite, "testcase");
    set(test, "name", result.name);
    set(test, "classname", result.file);
    set(test, "file", result.file);
    set(test, "line", std::to_string(result.line));
    if (result.status == Status::Passed) {
      add(test, "system-out", result.summary + "\n" + result.details);
      continue;
    }
    const pugi::xml_node problem =
        add(test, result.status == Status::Failed ? "failure" : "error", result.details);
    set(problem, "type", result.rule);
    set(problem, "message", result.summary);
  }
  return textOf(document, pugi::format_default);
}

std::string feedbackPage(const std::string& title, const Marks& marks) {
  pugi::xml_document document;
  document.append_child(pugi::node_doctype).set_value("html");
  const pugi::xml_node page = add(document, "html");
  set(page, "lang", "en");
  const pugi::xml_node head = add(page, "head");
  set(add(head, "meta"), "charset", "utf-8");
  const pugi::xml_node viewport = add(head, "meta");
  set(viewport, "name", "viewport");
  set(viewport, "content", "width=device-width, initial-scale=1");
  add(head, "title", title + ": " + marks.student);
  add(head, "style", kStyle);
  const pugi::xml_node body = add(page, "body");
  add(body, "h1", title);
  add(body, "p",
      fmt::format("{}: {:.10g} of {:.10g} points", marks.student, marks.points(), marks.possible()));
  for (const CaseMark& one : marks.cases) {
    const pugi::xml_node section = add(body, "section");
    set(section, "class", statusName(one.status));
    add(section, "h2",
        fmt::format("{}: {}, {:.10g} of {:.10g}", one.name, statusName(one.status), one.points,
                    one.possible));
    if (!one.summary.empty()) add(section, "p", one.summary);
    if (!one.details.empty()) add(section, "pre", one.details);
  }
  return textOf(document, pugi::format_default | pugi::format_no_declaration);
}

}  // namespace mpisim
