<?xml version="1.0"?>
<!-- Fails with stale reads: a serializable read is answered by the member alone, so a leader that is cut off
     goes on serving what it has while the others accept new writes. -->
<configuration>
  <include file="../etcd/cluster.xml"/>

  <property name="etcd.reads" value="serializable"/>
  <property name="rounds" value="1"/>
  <property name="action.provider" value="FileActionProvider"/>

  <task name="isolate the leader">
    <action type="Partition" target="role:leader" duration="5s"/>
  </task>
</configuration>
