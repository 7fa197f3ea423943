<?xml version="1.0"?>
<!-- The clock shim is the one part of an archive that runs on the host's own C library. -->
<configuration>
  <property name="system" value="etcd"/>
  <property name="rounds" value="1"/>
  <property name="action.provider" value="FileActionProvider"/>
  <action type="ClockSkew" service="clock" offset="1h" duration="1s"/>
  <cluster lab="true">
    <service name="clock" nodes="n1">
      <start>exec bash -c 'while printf "%(%T)T\n"; do sleep 0.1; done'</start>
    </service>
    <service name="etcd" nodes="n1" port="2379">
      <start>exec etcd --listen-client-urls http://${node.address}:2379 --advertise-client-urls http://n1:2379</start>
    </service>
  </cluster>
</configuration>
