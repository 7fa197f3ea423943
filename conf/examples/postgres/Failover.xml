<?xml version="1.0"?>
<!-- Passes: with synchronous replication, a primary that is cut off acknowledges nothing, so a failover loses
     nothing. The second round fails back, and so tests the rejoin that ended the first. -->
<configuration>
  <include file="cluster.xml"/>
  <include file="failover-task.xml"/>

  <property name="rounds" value="2"/>
</configuration>
