<?xml version="1.0"?>
<!-- Fails with lost writes: with asynchronous replication, a primary that is cut off goes on acknowledging
     writes that its standby never gets. -->
<configuration>
  <include file="../postgres/cluster.xml"/>
  <include file="../postgres/failover-task.xml"/>

  <property name="var.standby.names" value=""/>
  <property name="rounds" value="1"/>
</configuration>
