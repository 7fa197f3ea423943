<?xml version="1.0"?>
<!-- Passes: watchers hear every change once and in order, while the leader is killed and etcd is compacted and
     defragmented. Add -D var.revision=delete and Debian's etcd 3.4.23 fails: a watch that starts at the revision of
     a compaction misses a delete that was made there. -->
<configuration>
  <include file="../etcd/cluster.xml"/>

  <property name="workload" value="watch"/>
  <property name="var.revision" value="put"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="kill the leader, compact and defragment">
    <action id="kill" type="KillProcess" target="role:leader" duration="3s"/>
    <action id="compact" type="Compact" revision="${var.revision}" after="kill.end" at="1s"/>
    <action type="Defragment" target="role:follower" after="compact.end"/>
  </task>
</configuration>
