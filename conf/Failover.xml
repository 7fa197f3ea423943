<?xml version="1.0"?>
<!-- The demo: three etcd members under load, broken in three ways while their data is checked.
     `failover init` writes a file that shows every choice. -->
<configuration>
  <include file="examples/etcd/cluster.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="3"/>

  <task name="isolate the leader">
    <action type="Partition" target="role:leader" at="1s" duration="4s"/>
  </task>

  <task name="slow network, busy processor">
    <action id="slow" type="NetworkDelay" target="role:leader" at="1s" duration="3s" delay="30ms"/>
    <action type="CpuThrottle" target="role:follower" after="slow" at="1s" until="end"/>
  </task>

  <task name="kill the leader">
    <action type="KillProcess" target="role:leader" at="1s" duration="3s"/>
  </task>

  <load connections="60" rate="60">
    <counter name="id" max="1000"/>
    <http name="put" method="POST" url="http://n1:2379/v3/kv/put" address="n1,n2,n3" balance="spread" timeout="1s">{"key":"${id.base64}","value":"eA=="}</http>
  </load>
</configuration>
