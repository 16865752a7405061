// Builds XML and HTML from any text. The library does all the escaping.
#pragma once

#include <pugixml.hpp>

#include <sstream>

#include "support/text.hpp"

namespace mpisim::xml {

// XML cannot hold control characters, broken UTF-8, U+FFFE or U+FFFF, even escaped.
inline std::string fitForXml(const std::string& text) {
  std::string fit;
  for (const std::string_view line : linesOf(text)) fit += (fit.empty() ? "" : "\n") + harmless(line);
  for (const char* banned : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = 0; (at = fit.find(banned, at)) != std::string::npos;)
      fit.replace(at, 3, "\xEF\xBF\xBD");
  }
  return fit;
}

inline pugi::xml_node add(pugi::xml_node parent, const char* name, const std::string& text = "") {
  pugi::xml_node child = parent.append_child(name);
  if (!text.empty()) child.text() = fitForXml(text).c_str();
  return child;
}

inline void set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = fitForXml(value).c_str();
}

inline std::string textOf(const pugi::xml_document& document, unsigned format) {
  std::ostringstream text;
  document.save(text, "  ", format, pugi::encoding_utf8);
  return text.str();
}

}  // namespace mpisim::xml
