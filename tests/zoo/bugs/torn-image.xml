<?xml version="1.0"?>
<!-- A replica that was away gets an image, and tidies it up in the background. Killed before it is done, it comes
     back corrupt. -->
<configuration>
  <include file="../store.xml"/>
  <property name="var.bug" value="torn-image"/>
  <property name="recovery.timeout" value="3s"/>
  <property name="rounds" value="1"/>

  <task name="torn-image">
    <action id="a" type="Partition" target="role:follower" duration="400ms"/>
    <action type="KillProcess" target="same:a" after="a.end" at="30ms"/>
  </task>
</configuration>
