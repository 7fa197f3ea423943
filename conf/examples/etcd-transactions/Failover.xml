<?xml version="1.0"?>
<!-- Passes: etcd's transactions are strictly serializable while its leader is cut off. Add
     -D etcd.reads=serializable and it fails, with a cycle that needs real time; -D workload=bank moves money. -->
<configuration>
  <include file="../etcd/cluster.xml"/>

  <property name="workload" value="list-append"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="isolate the leader">
    <action type="Partition" target="role:leader" duration="4s"/>
  </task>
</configuration>
