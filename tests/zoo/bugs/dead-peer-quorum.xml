<?xml version="1.0"?>
<!-- The leader counts a follower whose process is dead as agreeing. Cut off before that follower is back, it goes
     on acknowledging writes, while the other two elect a leader. -->
<configuration>
  <include file="../store.xml"/>
  <property name="var.bug" value="dead-peer-quorum"/>
  <property name="rounds" value="1"/>

  <task name="dead-peer-quorum">
    <action id="a" type="KillProcess" target="role:follower"/>
    <action type="Partition" target="role:leader" after="a" at="150ms" duration="600ms"/>
  </task>
</configuration>
