<?xml version="1.0"?>
<!-- An image from a leader that has committed nothing yet holds no keys. A follower that is far behind gets one if
     its vote made that leader, and the loss shows when it comes to lead in its turn. -->
<configuration>
  <include file="../store.xml"/>
  <property name="var.bug" value="hollow-image"/>
  <property name="rounds" value="1"/>

  <task name="hollow-image">
    <action id="a" type="Partition" target="role:follower" duration="600ms"/>
    <action id="b" type="KillProcess" target="role:leader" after="a" at="400ms" duration="1200ms"/>
    <action type="KillProcess" target="role:leader" after="elected:b" at="200ms" duration="1500ms"/>
  </task>
</configuration>
