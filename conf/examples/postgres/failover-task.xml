<?xml version="1.0"?>
<!-- The primary is cut off and then dies. Its standby is promoted, and it rejoins as that one's standby. -->
<configuration>
  <property name="action.provider" value="FileActionProvider"/>

  <task name="fail over">
    <action id="cut" type="Partition" target="role:primary" until="promote"/>
    <action id="kill" type="KillProcess" target="same:cut" after="cut" at="2s" until="cut.end"/>
    <action id="promote" type="Promote" target="role:freshest" after="kill" until="kill.end"/>
  </task>
</configuration>
