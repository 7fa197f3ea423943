<?xml version="1.0"?>
<!-- The manual's campaign by SSH. Its three hosts are one slow machine, so no partition can part them, and
     restarting them all takes too long. -->
<configuration>
  <include file="tasks.xml"/>
  <property name="ssh.known.hosts" value="known_hosts"/>
  <property name="action.weight.Partition" value="0"/>
  <property name="action.weight.RollingRestart" value="0"/>
  <property name="action.lease" value="2m"/>
  <property name="action.timeout" value="2m"/>
  <property name="recovery.timeout" value="3m"/>
  <property name="client.timeout" value="10s"/>
  <property name="client.rate" value="1"/>
  <property name="client.routing" value="discover"/>
  <!-- Each reading starts an agent and a systemctl on every host, which takes the emulator many seconds. -->
  <property name="monitor.interval" value="10m"/>
  <property name="external.tool" value="NullExternalTool"/>

  <cluster>
    <node name="n1" ssh="root@n1"/>
    <node name="n2" ssh="root@n2"/>
    <node name="n3" ssh="root@n3"/>
    <service name="etcd" port="2379" unit="etcd@${node.index}.service"/>
  </cluster>
</configuration>
