<?xml version="1.0"?>
<!-- A replica that loses its leader just after a pause blames the pause, and serves reads from its own copy. -->
<configuration>
  <include file="../store.xml"/>
  <property name="var.bug" value="forgiven-pause"/>
  <property name="rounds" value="1"/>

  <task name="forgiven-pause">
    <action id="a" type="PauseProcess" target="role:follower"/>
    <action type="Partition" target="same:a" after="a.end" at="20ms" duration="800ms"/>
  </task>
</configuration>
