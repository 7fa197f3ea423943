<?xml version="1.0"?>
<!-- Three replicas of the zoo's own store, which is built with the tests. As it
     stands it is healthy, and a round takes about a second; var.bug plants one of the bugs in store/bugs.hpp. -->
<configuration>
  <property name="system" value="etcd"/>
  <property name="var.bug" value="none"/>
  <property name="external.tool" value="NullExternalTool"/>
  <property name="client.timeout" value="100ms"/>
  <property name="client.rate" value="25"/>
  <!-- A reply between replicas, to a final read of 128 keys too, must fit into one datagram. -->
  <property name="client.value.size" value="1,16,64"/>
  <property name="task.period" value="0"/>
  <property name="action.duration" value="300ms"/>
  <property name="recovery.timeout" value="20s"/>
  <property name="action.provider" value="FileActionProvider"/>

  <cluster lab="true">
    <service name="etcd" nodes="n1,n2,n3" port="2379">
      <start>exec zoo_store ${var.bug} ${node.address} ${n1.address} ${n2.address} ${n3.address}</start>
    </service>
  </cluster>
</configuration>
