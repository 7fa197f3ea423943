<?xml version="1.0"?>
<configuration>
  <include file="../../../conf/examples/zookeeper/cluster.xml"/>
  <include file="storm.xml"/>

  <property name="var.provider" value="ZooKeeperActionProvider"/>
</configuration>
