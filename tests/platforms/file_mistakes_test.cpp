// A mistake in a platform file is told in mpisim's words, at its line and with its remedy.
#include <gtest/gtest.h>

#include "platforms/xml/platform_file.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

const std::string kHosts = "<host id='a' speed='1Gf'/>\n<host id='bee' speed='1Gf'/>\n";
const std::string kLink = "<link id='wire' bandwidth='1GBps' latency='1us'/>\n";
const std::string kRoute = "<route src='a' dst='bee'><link_ctn id='wire'/></route>\n";
const std::string kCluster =
    "<cluster id='c' prefix='c' suffix='' radical='0-1' speed='1Gf' bw='1GBps' lat='1us'/>\n";
const std::string kHostLink = "<host_link id='a' up='wire' down='wire'/>\n";

std::string inZone(const std::string& parts, const std::string& routing = "Full") {
  return "<platform version='4.1'><zone id='z' routing='" + routing + "'>\n" + parts + "</zone></platform>";
}

std::string edited(std::string xml, std::string_view before, std::string_view after) {
  return xml.replace(xml.find(before), before.size(), after);
}

std::string complaintAbout(const std::string& xml) {
  try {
    std::vector<std::string> remarks;
    loadPlatformFile(xml, "p.xml", {}, remarks, Routing::Quickest);
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "";
}

TEST(PlatformMistakes, ComeWithTheirRemedy) {
  const std::string right = inZone(kHosts + kLink + kRoute);
  const std::pair<std::string, const char*> cases[] = {
      {inZone(kHosts + kLink + kHostLink, "Cluster"),
       "p.xml:3: the host 'bee' has no link; with routing=\"Cluster\""},
      {inZone(kHosts + kLink + kHostLink),
       "p.xml:5: <host_link> works only in a zone with routing=\"Cluster\""},
      {inZone(kCluster + kHosts),
       "p.xml:3: a zone cannot hold both a <host> and a <cluster>; put the <host> in a <zone>"},
      {inZone(kHosts + kRoute + kLink), "p.xml:5: this <link> comes too late; move it above"},
      {inZone(kHosts + kHosts), "p.xml:4: the name 'a' is taken"},
      {inZone(kHosts + kLink + kRoute + kRoute),
       "p.xml:6: there already is a route between 'a' and 'bee'; remove one"},
      {inZone(kHosts, "Vivaldi"), "add coordinates"},
      {"<platform>" + kHosts + "</platform>",
       "p.xml:1: <host> does not belong inside <platform>; put it directly inside a <zone"},
      {edited(right, "4.1", "3"),
       "p.xml:1: version '3' of the format is not supported; write version=\"4.1\", and speed"},
      {edited(right, "speed", "power"),
       "p.xml:2: <host> has no attribute 'power'; that is from an old version of the format: write speed"},
      {edited(right, "speed", "cores='2' speed"), "did you mean core?"},
      {edited(right, " routing='Full'", ""), "p.xml:1: this <zone> is incomplete; add routing="},
      {edited(right, "Full", "Fool"), "p.xml:1: routing cannot be 'Fool'"},
      {edited(right, "latency", "sharing_policy='shared' latency"), "did you mean SHARED?"},
      {edited(right, "latency", "sharing_policy='SPLITDUPLEX' latency"),
       "p.xml:5: the link 'wire' has two directions; add direction="},
      {edited(right, "link_ctn", "link"), "a route names its links with <link_ctn"},
      {edited(right, "dst='bee'", "dst='bea'"),
       "p.xml:5: dst: no host, router or zone is named 'bea'; did you mean 'bee'?"},
      {edited(inZone(kCluster), "lat=", "topology='TORUS' lat="), "p.xml:2: a TORUS needs topo_parameters"},
  };
  for (const auto& [xml, words] : cases) {
    const std::string complaint = complaintAbout(xml);
    EXPECT_NE(complaint.find(words), std::string::npos) << complaint << "\nfor " << xml;
  }
}

TEST(PlatformMistakes, AreGoneOnceTheRemedyIsFollowed) {
  EXPECT_EQ(complaintAbout(inZone(kHosts + kLink + kRoute)), "");
  EXPECT_EQ(complaintAbout(inZone(kHosts + kLink + kHostLink + edited(kHostLink, "'a'", "'bee'"), "Cluster")),
            "");
  EXPECT_EQ(complaintAbout(inZone(
                kCluster + "<zone id='y' routing='Full'>" + kHosts + kLink + kRoute + "</zone>" +
                edited(kLink, "wire", "far") +
                "<zoneRoute src='c' dst='y' gw_src='cc_router' gw_dst='a'><link_ctn id='far'/></zoneRoute>")),
            "");
}

}  // namespace
}  // namespace mpisim
