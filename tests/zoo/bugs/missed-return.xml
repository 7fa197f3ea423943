<?xml version="1.0"?>
<!-- A leader sends nothing to a dead follower until it is back. If it has lost its quorum by then, it misses the
     return, and once elected again it leaves that follower out for good. -->
<configuration>
  <include file="../store.xml"/>
  <property name="var.bug" value="missed-return"/>
  <property name="recovery.timeout" value="3s"/>
  <property name="rounds" value="1"/>

  <task name="missed-return">
    <action id="a" type="KillProcess" target="role:follower" duration="800ms"/>
    <action type="KillProcess" target="role:follower" after="a" at="250ms" duration="700ms"/>
  </task>
</configuration>
