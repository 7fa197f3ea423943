<?xml version="1.0"?>
<!-- Passes: a write counts only once a replica has it (WAIT), every node keeps an append-only file, and one
     node fails at a time. Redis promises no more than that. -->
<configuration>
  <include file="cluster.xml"/>

  <property name="redis.wait" value="1"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="2"/>

  <task name="pause a replica">
    <action type="PauseProcess" target="role:follower" duration="1s"/>
  </task>

  <task name="kill the master">
    <action type="KillProcess" target="role:leader" duration="4s"/>
  </task>
</configuration>
