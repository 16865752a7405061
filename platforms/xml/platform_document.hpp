// A well-formed platform file, cleared of the features that mpisim ignores.
#pragma once

#include <map>
#include <pugixml.hpp>
#include <set>
#include <string_view>

#include "platforms/platform.hpp"

namespace mpisim {

// What SimGrid is given. Every element is on the line that it has in the user's file.
struct SimGridInput {
  std::string path;
  std::string xml;
  std::string hostNames;                    // in the file's order, each ended by a zero byte
  std::vector<std::string> wifiBandwidths;  // as route_protocol.hpp spells them
  bool declaresLoopback = false;
};

class PlatformDocument {
 public:
  struct Property {
    std::string value;
    std::string where;  // to begin an error message
  };

  // Throws Refusal.
  PlatformDocument(std::string_view text, std::string path, std::vector<std::string>& remarks);

  pugi::xml_node root() const { return document_.document_element(); }
  // "file:line", and the attribute's name if one is given.
  std::string where(pugi::xml_node element, std::string_view attribute = {}) const;
  // The host numbers that a <cluster> or <cabinet> lists as, say, "0-99,200".
  std::vector<int> radicals(pugi::xml_node element) const;
  // The names of the hosts that an element declares itself.
  std::vector<std::string> hostNames(pugi::xml_node element) const;
  SimGridInput forSimGrid() const;
  // <prop id="mpisim/NAME">, which holds for the whole platform wherever it stands.
  std::optional<Property> takeProperty(const std::string& name);
  // Those that describe the processors of the hosts within an element, by their ids.
  using ProcessorProperties = std::map<pugi::xml_node, std::map<std::string, Property>>;
  const ProcessorProperties& ofProcessors() const { return ofProcessors_; }
  // Throws Refusal if the file has one that nobody has taken.
  void refuseOtherProperties() const;
  [[noreturn]] void refuseProperty(const std::string& id, const Property& property) const;

 private:
  int lineAt(std::ptrdiff_t offset) const;
  void checkRoot();
  void clean(pugi::xml_node element, int depth);
  void keepOwnProperties(pugi::xml_node element);
  void cleanAttributes(pugi::xml_node element);
  void checkQuantity(pugi::xml_node element, pugi::xml_attribute attribute);
  void checkHostCount(pugi::xml_node element, std::size_t hosts) const;
  void ignore(pugi::xml_node element, std::string_view feature);
  void write(pugi::xml_node element, int& line, SimGridInput& input) const;

  std::string path_;
  std::vector<std::ptrdiff_t> lineStarts_;
  pugi::xml_document document_;
  std::vector<std::string>& remarks_;
  std::set<std::string_view> ignored_;
  std::map<std::string, Property> properties_;
  ProcessorProperties ofProcessors_;
  std::vector<std::string> knownProperties_;
  std::size_t hosts_ = 0;
};

}  // namespace mpisim
