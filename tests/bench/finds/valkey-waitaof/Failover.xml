<?xml version="1.0"?>
<!-- WAITAOF answers before the sync, so a power loss takes writes that it confirmed. -->
<configuration>
  <include file="../../newest/redis.xml"/>

  <property name="var.fsync" value="everysec"/>
  <property name="redis.waitaof" value="true"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="2"/>

  <action type="PowerLoss" at="1500ms" duration="100ms"/>
</configuration>
