<?xml version="1.0"?>
<!-- Fails with lost writes: a master that is cut off goes on acknowledging writes, Sentinel promotes a replica,
     and when the old master returns it discards them. Add -D redis.wait=1 and nothing is lost. -->
<configuration>
  <include file="../redis-sentinel/cluster.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="isolate the master">
    <action type="Partition" target="role:leader" duration="6s"/>
  </task>
</configuration>
