<?xml version="1.0"?>
<configuration>
  <include file="../../../conf/examples/mysql/cluster.xml"/>
  <include file="storm.xml"/>

  <property name="var.provider" value="MysqlActionProvider"/>
  <property name="client.rate" value="10"/>
  <!-- A node whose table cannot grow leaves the cluster for good; see docs/benchmarks-reliability.md. -->
  <property name="action.weight.DiskFull" value="0"/>
</configuration>
