<?xml version="1.0"?>
<!-- Passes: with synchronous replication, SERIALIZABLE transactions stay serializable across a failover, and none
     that was acknowledged is lost. Add -D workload=bank to move money instead. -->
<configuration>
  <include file="../postgres/cluster.xml"/>
  <include file="../postgres/failover-task.xml"/>

  <property name="workload" value="list-append"/>
  <property name="client.isolation" value="serializable"/>
  <property name="rounds" value="1"/>
</configuration>
