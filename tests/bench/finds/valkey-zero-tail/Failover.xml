<?xml version="1.0"?>
<!-- A power loss as a rewrite begins may leave zeros at the end of the append-only file, which the server refuses. -->
<configuration>
  <include file="../../newest/redis.xml"/>

  <property name="var.fsync" value="everysec"/>
  <property name="budget.lost.writes" value="1000000"/>
  <property name="client.rate" value="200"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="300"/>

  <action type="PowerLoss" on.file="temp-rewriteaof-*.aof" on.calls="create" duration="100ms" idle="allow"/>
</configuration>
