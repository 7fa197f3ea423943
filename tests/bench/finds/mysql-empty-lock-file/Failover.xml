<?xml version="1.0"?>
<!-- A server that is killed just as it has made its socket's lock file does not start again. -->
<configuration>
  <include file="../../newest/mysql.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="kill the server, and again as it starts">
    <action id="a" type="KillProcess" duration="1s"/>
    <action type="KillProcess" after="a" on.file="socket.lock" on.calls="create" duration="300ms"/>
  </task>
</configuration>
