<?xml version="1.0"?>
<!-- Fails: a stream that is kept in memory loses its messages when all of its replicas die. -->
<configuration>
  <include file="cluster.xml"/>

  <property name="var.storage" value="memory"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <action type="KillProcess" target="all" duration="500ms"/>
</configuration>
