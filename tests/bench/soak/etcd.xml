<?xml version="1.0"?>
<!-- Half an hour of etcd's own offers. -->
<configuration>
  <include file="../../../conf/examples/etcd/cluster.xml"/>
  <include file="watched.xml"/>
  <property name="external.tool" value="EtcdExternalDataValidator,MonitorExternalTool"/>
  <property name="action.duration" value="3s"/>
  <property name="duration" value="30m"/>
</configuration>
