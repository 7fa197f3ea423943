<?xml version="1.0"?>
<!-- What every storm shares: three random faults a task, of every type that leaves data alone. A healthy system
     must pass. The file that includes this one sets var.provider to its system's provider. -->
<configuration>
  <property name="action.provider" value="${var.provider},EnvironmentActionProvider,FileActionProvider"/>
  <property name="safety.allow" value="Reboot"/>
  <property name="task.actions" value="3"/>
  <property name="rounds" value="50"/>
  <property name="on.failure" value="continue"/>
  <property name="action.duration" value="2s"/>
  <property name="action.jitter" value="1s"/>
  <property name="task.period" value="100ms"/>
  <property name="lab.volume.size" value="1g"/>
  <property name="http.port" value="-1"/>

  <!-- No provider offers these. -->
  <action type="CrashLoop"/>
  <action type="Partition" shape="one-way"/>
</configuration>
