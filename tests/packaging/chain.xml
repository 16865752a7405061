<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Floyd routing is left to SimGrid, so this file needs the route server. -->
<platform version="4.1">
  <zone id="chain" routing="Floyd">
    <host id="a" speed="1Gf"/>
    <host id="b" speed="1Gf"/>
    <host id="c" speed="1Gf"/>
    <link id="ab" bandwidth="1GBps" latency="10us"/>
    <link id="bc" bandwidth="1GBps" latency="10us"/>
    <route src="a" dst="b"><link_ctn id="ab"/></route>
    <route src="b" dst="c"><link_ctn id="bc"/></route>
  </zone>
</platform>
