<?xml version="1.0"?>
<!-- A server that is killed just as it has made its lock file does not start again. -->
<configuration>
  <include file="../../../../conf/examples/postgres/cluster.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="kill the standby, and again as it starts">
    <action id="a" type="KillProcess" target="role:follower" duration="1s"/>
    <action type="KillProcess" target="same:a" after="a" on.file="postmaster.pid" on.calls="create" duration="300ms"/>
  </task>
</configuration>
