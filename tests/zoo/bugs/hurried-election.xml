<?xml version="1.0"?>
<!-- After a leader's crash, votes compare only the low bits of the logs' ends. So a follower that was cut off and is
     far behind wins against the one that has the writes. -->
<configuration>
  <include file="../store.xml"/>
  <property name="var.bug" value="hurried-election"/>
  <property name="rounds" value="1"/>

  <task name="hurried-election">
    <action id="a" type="Partition" target="role:follower" duration="500ms"/>
    <action type="KillProcess" target="role:leader" after="a" at="300ms" duration="600ms"/>
  </task>
</configuration>
