<?xml version="1.0"?>
<!-- Leaders are moved while every broker hears late from the controller. -->
<configuration>
  <include file="../../../conf/examples/kafka/cluster.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="move partition 0 away and back">
    <action type="NetworkDelay" target="all" ports="9093" delay="150ms" duration="10s"/>
    <action id="move" type="MoveLeader" target="role:follower" at="1s"/>
    <action type="ElectPreferredLeaders" after="move.end"/>
  </task>
</configuration>
