<?xml version="1.0"?>
<configuration>
  <include file="../../../conf/examples/etcd/cluster.xml"/>
  <include file="storm.xml"/>

  <property name="var.provider" value="EtcdActionProvider"/>
</configuration>
