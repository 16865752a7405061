#include "course/class_tables.hpp"

#include <fmt/core.h>

#include <map>

#include "course/xml_nodes.hpp"
#include "report/csv.hpp"
#include "report/words.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

std::string cellOf(const std::string& text) { return csvText(harmless(text)); }

// Without the byte-order mark, Excel garbles accented names.
std::string tableWith(const std::string& headings) { return std::string(kByteOrderMark) + headings + "\n"; }

// Cases that were lost for one reason are named together.
std::string reasonsOf(const Marks& marks) {
  std::vector<std::pair<std::string, std::string>> groups;
  for (const CaseMark& one : marks.cases) {
    if (one.reason.empty()) continue;
    const auto group = std::ranges::find(groups, one.reason, &std::pair<std::string, std::string>::first);
    if (group == groups.end()) {
      groups.emplace_back(one.reason, one.failedTest);
    } else {
      group->second += ", " + one.failedTest;
    }
  }
  std::string text;
  for (const auto& [reason, cases] : groups)
    text += fmt::format("{}[{}] {}", text.empty() ? "" : " ", cases, reason);
  return text;
}

// Moodle shows a comment to the student, as HTML.
std::string commentFor(const Marks& marks) {
  pugi::xml_document document;
  for (const Notice& notice : marks.notices) {
    if (!notice.gist.empty()) xml::add(document, "p", notice.gist);
  }
  for (const CaseMark& one : marks.cases) {
    if (one.status == Status::Passed || one.summary.empty()) continue;
    xml::add(document, "p",
             one.summary.starts_with(one.name + " on ")
                 ? one.summary
                 : one.name + ": " + statusName(one.status) + ". " + one.summary);
  }
  return xml::textOf(document, pugi::format_raw | pugi::format_no_declaration);
}

}  // namespace

std::string marksCsv(const std::vector<Marks>& all) {
  std::string headings = "student,points,possible";
  for (const CaseMark& one : all.front().cases) headings += "," + cellOf(one.name);
  std::string csv = tableWith(headings + ",note,id,late,reasons");
  for (const Marks& marks : all) {
    csv += fmt::format("{},{:.10g},{:.10g}", cellOf(marks.student.name), marks.points(), marks.possible());
    for (const CaseMark& one : marks.cases) csv += fmt::format(",{:.10g}", one.points);
    csv += fmt::format(",{},{},{},{}\n", cellOf(marks.note), marks.student.id,
                       marks.student.late ? "late" : "", cellOf(reasonsOf(marks)));
  }
  return csv;
}

std::string moodleCsv(const std::vector<Marks>& all) {
  std::string csv =
      tableWith("Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments");
  for (const Marks& marks : all) {
    if (marks.student.site != Site::Moodle || marks.student.id.empty()) continue;
    csv +=
        fmt::format("Participant {},{},{:.10g},{:.10g},,{}\n", marks.student.id, cellOf(marks.student.name),
                    marks.points(), marks.possible(), cellOf(commentFor(marks)));
  }
  return csv;
}

std::string canvasCsv(const std::string& title, const std::vector<Marks>& all) {
  std::string csv = tableWith("Student,ID,SIS User ID,SIS Login ID,Section," + cellOf(title));
  for (const Marks& marks : all) {
    if (marks.student.site != Site::Canvas || marks.student.id.empty()) continue;
    csv += fmt::format("{},{},,,,{:.10g}\n", cellOf(marks.student.name), marks.student.id, marks.points());
  }
  return csv;
}

std::string classInWords(const std::vector<Marks>& all) {
  const auto full =
      std::ranges::count_if(all, [](const Marks& one) { return one.points() == one.possible(); });
  return fmt::format("{}, {} with full marks", counted(all.size(), "submission"), full);
}

std::string lossesByCause(const std::vector<Marks>& all, bool withStudents) {
  struct Loss {
    std::string cause;
    std::size_t students = 0;
    double points = 0;
    std::string lines;
  };
  std::vector<Loss> losses;
  for (const Marks& marks : all) {
    std::map<std::string, Marks> byCause;
    for (const CaseMark& one : marks.cases) {
      if (!one.cause.empty()) byCause[one.cause].cases.push_back(one);
    }
    for (const auto& [cause, lost] : byCause) {
      auto loss = std::ranges::find(losses, cause, &Loss::cause);
      if (loss == losses.end()) loss = losses.insert(loss, {cause});
      ++loss->students;
      loss->points += lost.possible();
      loss->lines += "  " + harmless(marks.student.label + ": " + reasonsOf(lost)) + "\n";
    }
  }
  std::ranges::sort(losses, [](const Loss& one, const Loss& other) {
    return std::tie(other.students, one.cause) < std::tie(one.students, other.cause);
  });
  std::string text;
  for (const Loss& loss : losses) {
    text += fmt::format("{}{}: {} lost {:.10g} {}\n{}", withStudents ? "\n" : "  ", loss.cause,
                        counted(loss.students, "student"), loss.points, loss.points == 1 ? "point" : "points",
                        withStudents ? loss.lines : "");
  }
  return text;
}

}  // namespace mpisim
