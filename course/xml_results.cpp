// JUnit XML.
#include "course/result.hpp"
#include "course/xml_nodes.hpp"

namespace mpisim {
namespace {

using xml::add;
using xml::set;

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
  return xml::textOf(document, pugi::format_default);
}

}  // namespace mpisim
