<?xml version="1.0"?>
<!-- A replica that has just started votes without looking at its log. So one that has fallen behind can win, if the
     leader is away and the other follower is restarted. -->
<configuration>
  <include file="../store.xml"/>
  <property name="var.bug" value="blind-vote"/>
  <property name="rounds" value="1"/>

  <task name="blind-vote">
    <action id="a" type="Partition" target="role:leader" duration="600ms"/>
    <action id="b" type="KillProcess" target="role:follower" after="elected:a" at="150ms" duration="500ms"/>
    <action type="PauseProcess" target="role:leader" after="elected:a" at="150ms" duration="900ms"/>
  </task>
</configuration>
