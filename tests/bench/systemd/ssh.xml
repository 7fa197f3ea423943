<?xml version="1.0"?>
<!-- The manual's campaign by SSH. With one host, since the emulator cannot serve three in time. -->
<configuration>
  <include file="tasks.xml"/>
  <property name="ssh.known.hosts" value="known_hosts"/>
  <property name="safety.max.nodes" value="1"/>
  <property name="budget.outage" value="5m"/>
  <property name="action.lease" value="2m"/>
  <property name="action.timeout" value="2m"/>
  <property name="recovery.timeout" value="3m"/>
  <property name="client.timeout" value="10s"/>
  <property name="client.rate" value="1"/>
  <!-- Each reading starts an agent and a systemctl, which takes the emulator many seconds. -->
  <property name="monitor.interval" value="10m"/>
  <property name="external.tool" value="NullExternalTool"/>

  <cluster>
    <node name="n1" ssh="root@n1"/>
    <service name="etcd" port="2379" unit="etcd.service" supervised="true" start.timeout="1m"/>
  </cluster>
</configuration>
