<?xml version="1.0"?>
<!-- A replica repairs its files in place as it starts. Killed again before it is done, it comes back corrupt. -->
<configuration>
  <include file="../store.xml"/>
  <property name="var.bug" value="torn-recovery"/>
  <property name="recovery.timeout" value="3s"/>
  <property name="rounds" value="1"/>

  <task name="torn-recovery">
    <action id="a" type="KillProcess" target="role:follower"/>
    <action type="KillProcess" target="same:a" after="rejoined:a"/>
  </task>
</configuration>
