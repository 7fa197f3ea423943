<?xml version="1.0"?>
<!-- Fails with stale reads: a follower answers a plain read by itself, and goes on doing so for a while after
     it is cut off. Add -D zookeeper.reads=synced and it answers none. -->
<configuration>
  <include file="../zookeeper/cluster.xml"/>

  <property name="zookeeper.reads" value="plain"/>
  <property name="rounds" value="1"/>
  <property name="action.provider" value="FileActionProvider"/>

  <task name="isolate a follower">
    <action type="Partition" target="role:follower" duration="2s"/>
  </task>
</configuration>
