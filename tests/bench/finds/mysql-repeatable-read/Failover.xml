<?xml version="1.0"?>
<!-- REPEATABLE READ is not snapshot isolation. That needs no fault: the delay only makes transactions overlap. -->
<configuration>
  <include file="../../newest/mysql.xml"/>

  <property name="workload" value="list-append"/>
  <property name="client.isolation" value="snapshot-isolation"/>
  <property name="client.count" value="3"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="2"/>

  <action type="DiskSlow" operations="sync" delay="10ms" duration="4s"/>
</configuration>
