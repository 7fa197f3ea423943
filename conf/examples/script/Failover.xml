<?xml version="1.0"?>
<!-- Passes: NATS JetStream keeps every acknowledged message while the stream's leader steps down, is unplugged
     or is killed. The first two faults come from faults.sh. -->
<configuration>
  <include file="cluster.xml"/>

  <property name="script.file.name" value="faults.sh"/>
  <property name="script.faults" value="step-down,unplug"/>
  <property name="script.targets" value="role:leader"/>
  <property name="action.provider" value="ScriptActionProvider,FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="3"/>
  <property name="action.duration" value="2s"/>

  <action type="KillProcess" target="role:leader"/>
</configuration>
