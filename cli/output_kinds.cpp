#include "cli/output_kinds.hpp"

#include <algorithm>
#include <vector>

#include "report/schedule_file.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpisim::output_kind {
namespace {

// Without blanks, so that a file which was formatted anew or got other line ends is still known.
std::string tightStartOf(const std::string& path) {
  // A report has the program's arguments before its last mark.
  constexpr std::size_t kEnough = std::size_t{4} << 20;
  const std::string start = readStart(path, kEnough);
  std::string tight(withoutByteOrderMark(start));
  std::erase_if(tight, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return tight;
}

OutputKind marked(std::string name, std::string opening, std::vector<std::string> marks = {},
                  std::string foreignMark = "") {
  return {std::move(name), [opening = std::move(opening), marks = std::move(marks),
                            foreignMark = std::move(foreignMark)](const std::string& path) {
            const std::string start = tightStartOf(path);
            const auto has = [&start](const std::string& mark) {
              return start.find(mark) != std::string::npos;
            };
            return start.starts_with(opening) && std::all_of(marks.begin(), marks.end(), has) &&
                   (foreignMark.empty() || !has(foreignMark));
          }};
}

OutputKind reportWithout(std::string name, std::string foreignMark) {
  return marked(std::move(name), R"({"version":1,"verdict":)", {R"("coverage":)", R"("program_status":)"},
                std::move(foreignMark));
}

}  // namespace

OutputKind report() { return reportWithout("a JSON report of mpisim's", ""); }

OutputKind combinedReport() {
  return reportWithout("a combined report (a shard is never replaced)", R"("shard":{"index":)");
}

OutputKind page() {
  return marked("a page of mpisim's", "<!DOCTYPEhtml>", {R"('unsafe-inline'"><title>mpisim</title>)"});
}

OutputKind trace() {
  return marked("a trace of mpisim's", R"({"otherData":{"version":1,"clock":)", {R"("MPI_COMM_WORLD")"});
}

OutputKind scalingTable() {
  return marked("a table from mpisim scale",
                "program,platform,ranks,verdict,seconds,speedup,efficiency,waiting,");
}

OutputKind scalingFigures() {
  return marked("figures from mpisim scale", R"({"version":1,"series":)", {R"("serial_seconds":)"});
}

OutputKind junit() {
  return marked("a JUnit file of mpisim's",
                R"(<?xmlversion="1.0"encoding="UTF-8"?><testsuitesname="mpisim")");
}

OutputKind sarif() {
  return marked("a SARIF file of mpisim's", R"({"$schema":)",
                {R"("runs":[{"tool":{"driver":{"name":"mpisim")"});
}

OutputKind schedule() {
  return {"a schedule", [](const std::string& path) { return startsAsSchedule(readStart(path, 65536)); }};
}

OutputKind feedback() {
  return marked("a feedback page of mpisim's", "<!DOCTYPEhtml>",
                {"<style>:root{color-scheme:lightdark;}", "section.passed{"});
}

OutputKind gradescopeResults() {
  return marked("a result from mpisim grade", R"({"score":)",
                {R"("stdout_visibility":"hidden","extra_data":{"version":1)"});
}

OutputKind exactly(std::string content) {
  return {"the same as the new one", [content = std::move(content)](const std::string& path) {
            return readStart(path, content.size() + 1) == content;
          }};
}

}  // namespace mpisim::output_kind
