<?xml version="1.0"?>
<!-- From outside the emulated machine: a crash that systemd mends, a stop that it does not, and a real reboot. -->
<configuration>
  <property name="system" value="etcd"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="3"/>
  <property name="safety.allow" value="Reboot"/>
  <property name="safety.max.nodes" value="1"/>
  <property name="action.lease" value="1m"/>
  <property name="action.timeout" value="5m"/>
  <property name="budget.outage" value="5m"/>
  <property name="client.timeout" value="5s"/>
  <property name="client.rate" value="5"/>
  <property name="http.port" value="-1"/>

  <cluster>
    <node name="n1" address="127.0.0.1" agent="http://127.0.0.1:9982"/>
    <service name="etcd" port="2379"/>
  </cluster>

  <action type="KillProcess" target="n1" duration="2s"/>
  <action type="StopProcess" target="n1" duration="2s"/>
  <action type="Reboot" target="n1"/>
</configuration>
