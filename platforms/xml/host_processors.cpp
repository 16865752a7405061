#include "platforms/xml/host_processors.hpp"

#include "platforms/processor_properties.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

class ProcessorReader {
 public:
  ProcessorReader(const PlatformDocument& document, std::vector<Node>& nodes)
      : document_(document), nodes_(nodes) {}

  void read(pugi::xml_node element, std::shared_ptr<const Processor> processor) {
    const auto stated = document_.ofProcessors().find(element);
    const bool states = stated != document_.ofProcessors().end();
    if (states) processor = changed(processor ? *processor : Processor{}, stated->second);
    const std::size_t first = next_;
    const std::size_t end = std::min(next_ + document_.hostNames(element).size(), nodes_.size());
    while (next_ < end) nodes_[next_++].processor = processor;
    for (const pugi::xml_node child : element.children()) read(child, processor);
    if (states && next_ == first) {
      throw Refusal(stated->second.begin()->second.where +
                    ": it belongs in a host, or in a cluster or zone with hosts");
    }
  }

 private:
  std::shared_ptr<const Processor> changed(
      Processor processor, const std::map<std::string, PlatformDocument::Property>& stated) const {
    for (const auto& [id, property] : stated) {
      const auto known = std::ranges::find(processorProperties(), id, &ProcessorProperty::id);
      if (known == processorProperties().end()) document_.refuseProperty(id, property);
      known->read(property.value, property.where, processor);
    }
    return std::make_shared<const Processor>(processor);
  }

  const PlatformDocument& document_;
  std::vector<Node>& nodes_;
  std::size_t next_ = 0;
};

}  // namespace

void readProcessors(const PlatformDocument& document, std::vector<Node>& nodes) {
  if (!document.ofProcessors().empty()) ProcessorReader(document, nodes).read(document.root(), nullptr);
}

}  // namespace mpisim
