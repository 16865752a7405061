<?xml version="1.0"?>
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-3" speed="2Gf" bw="1GBps" lat="10us"/>
</platform>
