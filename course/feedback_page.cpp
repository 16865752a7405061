// The page that a student gets. It stands by itself, and has no script.
#include <fmt/core.h>

#include "course/marks.hpp"
#include "course/xml_nodes.hpp"

namespace mpisim {
namespace {

constexpr const char* kStyle = R"(
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
section { border-left: 5px solid #d55e00; padding: 0.1rem 1rem 0.6rem; margin: 1rem 0; background: #8881; }
section.passed { border-color: #0072b2; }
section.remark { border-color: #888; }
h2 { font-size: 1.1rem; margin: 0.6rem 0; }
pre { white-space: pre-wrap; font-size: 0.85rem; margin: 0; }
pre.code { white-space: pre; overflow-x: auto; }
)";

// As in "12 | x = 1;" and the carets below that.
bool hasGutter(std::string_view line) {
  const std::size_t bar = line.find('|');
  return bar != std::string_view::npos && trimmed(line.substr(0, bar)).find(' ') == std::string_view::npos;
}

// Sentences wrap. Code scrolls together with its carets, which would part from it if they wrapped.
void addReport(pugi::xml_node parent, const std::string& text) {
  const std::vector<std::string_view> lines = linesOf(text);
  for (std::size_t next = 0; next < lines.size();) {
    const bool isCode = hasGutter(lines[next]);
    std::string run;
    for (; next < lines.size() && hasGutter(lines[next]) == isCode; ++next)
      run.append(lines[next].empty() ? " " : lines[next]) += '\n';
    const pugi::xml_node block = xml::add(parent, "pre", run);
    if (!isCode) continue;
    xml::set(block, "class", "code");
    xml::set(block, "tabindex", "0");
  }
}

void addSchedule(pugi::xml_node parent, const std::string& name, const std::string& schedule) {
  std::string address = "data:text/plain,";
  for (const unsigned char byte : schedule)
    address +=
        std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  const pugi::xml_node link = xml::add(xml::add(parent, "p"), "a", "Save " + name);
  xml::set(link, "download", name);
  xml::set(link, "href", address);
}

pugi::xml_node addSection(pugi::xml_node body, const char* kind, const std::string& heading) {
  const pugi::xml_node section = xml::add(body, "section");
  xml::set(section, "class", kind);
  xml::add(section, "h2", heading);
  return section;
}

}  // namespace

std::string feedbackPage(const std::string& title, const Marks& marks) {
  pugi::xml_document document;
  document.append_child(pugi::node_doctype).set_value("html");
  const pugi::xml_node page = xml::add(document, "html");
  xml::set(page, "lang", "en");
  const pugi::xml_node head = xml::add(page, "head");
  xml::set(xml::add(head, "meta"), "charset", "utf-8");
  const pugi::xml_node viewport = xml::add(head, "meta");
  xml::set(viewport, "name", "viewport");
  xml::set(viewport, "content", "width=device-width, initial-scale=1");
  xml::add(head, "title", title + ": " + marks.student.name);
  xml::add(head, "style", kStyle);
  const pugi::xml_node body = xml::add(page, "body");
  xml::add(body, "h1", title);
  xml::add(
      body, "p",
      fmt::format("{}: {:.10g} of {:.10g} points", marks.student.name, marks.points(), marks.possible()));
  for (const Notice& notice : marks.notices)
    addReport(addSection(body, notice.gist.empty() ? "remark" : "failed", notice.heading), notice.text);
  for (std::size_t i = 0; i < marks.cases.size(); ++i) {
    const CaseMark& one = marks.cases[i];
    const pugi::xml_node section = addSection(body, statusName(one.status),
                                              fmt::format("{}: {}, {:.10g} of {:.10g}", one.name,
                                                          statusName(one.status), one.points, one.possible));
    if (!one.summary.empty()) xml::add(section, "p", one.summary);
    addReport(section, one.details);
    if (!one.schedule.empty()) addSchedule(section, scheduleNameFor(i), one.schedule);
  }
  return xml::textOf(document, pugi::format_default | pugi::format_no_declaration);
}

}  // namespace mpisim
